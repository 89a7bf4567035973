#pragma once

#include <string>
#include <vector>

#include "check/check.hpp"
#include "git/repository.hpp"

namespace handoff::check {

/// The trees that a check is about.
struct CheckPlan {
  std::vector<Checkpoint> checkpoints;  ///< at least one, with no states yet
  TreeId origin;                        ///< the tree before the first, if there is one
  std::vector<Conflict> conflicts;
  CommitId
      head;  ///< the commit of the last tree, or the one that it lies on; empty if there is none
  std::vector<TreeId> parts;  ///< each branch that is merged, alone on the origin
};

CheckPlan plan_check(const git::Repository& repository, const CheckRequest& request);

}  // namespace handoff::check
