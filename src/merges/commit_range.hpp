#pragma once

#include "core/score.hpp"
#include "git/store.hpp"

namespace handoff::merges {

struct CommitRange {
  std::vector<Checkpoint> checkpoints;  ///< at least one, the oldest first
  TreeId origin;                        ///< the tree before the first, if there is one
};

Checkpoint checkpoint_at(const git::Store& store, const CommitId& commit);
/// The first-parent commits of `A..B`.
CommitRange commit_range(const git::Store& store, const std::string& text);

}  // namespace handoff::merges
