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
};

CheckPlan plan_check(const git::Repository& repository, const CheckRequest& request,
                     const Strings& keep);

}  // namespace handoff::check
