#pragma once

#include "core/history.hpp"
#include "git/store.hpp"
#include "record/run_folder.hpp"
#include "snapshot/dependencies.hpp"

namespace handoff::chain {

/// Keeps what an agent had written when its round was cut off, as a patch beside its prompt, and
/// frees the workspace. Returns a note for each patch.
Strings save_interrupted_work(const History& history, const record::RunFolder& folder,
                              const git::Store& store, const snapshot::View& view);

}  // namespace handoff::chain
