#pragma once

#include "judge/site.hpp"

namespace handoff::judge {

bool is_virtualenv(const Path& folder);

/// Puts each dependency in `folder`, which the sandbox shows at `view.path`. Returns the paths
/// made.
Strings supply_dependencies(const View& view, const Path& folder, sys::Sandbox& sandbox);

}  // namespace handoff::judge
