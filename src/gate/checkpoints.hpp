#pragma once

#include <string>
#include <vector>

#include "gate/check.hpp"
#include "git/repository.hpp"

namespace handoff::gate {

/// The trees that a check is about.
struct Course {
  std::vector<Checkpoint> checkpoints;  ///< at least one, with no states yet
  std::string origin;                   ///< the tree before the first, if there is one
  std::vector<Conflict> conflicts;
};

Course plan_course(const git::Repository& repository, const CheckRequest& request,
                   const Strings& keep);

}  // namespace handoff::gate
