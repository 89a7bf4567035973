#pragma once

#include <string>

#include "git/store.hpp"

namespace handoff::changes {

/// What changed under `paths` between two trees or commits, for an agent to read: the hunks, with a
/// fair share of `limit` bytes for each file. Empty if nothing did.
std::string describe_changes(const git::Store& store, const std::string& from,
                             const std::string& to, const Strings& paths, std::size_t limit);

}  // namespace handoff::changes
