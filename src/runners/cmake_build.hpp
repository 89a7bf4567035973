#pragma once

#include <string>
#include <vector>

#include "runners/run_context.hpp"

namespace handoff::runners {

struct CMakeTarget {
  std::string name;
  Strings sources;    ///< from the root of the tree
  Strings artifacts;  ///< absolute, as the tests see them
  bool built = true;
};

struct CMakeBuild {
  Place folder;
  std::vector<CMakeTarget> targets;
  std::string errors;  ///< empty if everything was built
};

/// Configures the tree and builds all that can be built. Afterwards no binary is left that is not
/// of this tree. With `build` set, the user's command has done that, and this only finds the
/// result.
CMakeBuild build_with_cmake(RunContext& context);

}  // namespace handoff::runners
