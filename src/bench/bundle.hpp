#pragma once

#include "core/history.hpp"
#include "git/store.hpp"

namespace handoff::bench {

/// Writes a git bundle with the base, every artifact and every checkpoint, and not the reference.
void write_bundle(const git::Store& store, const CommitId& base, const History& history,
                  const Path& file);

}  // namespace handoff::bench
