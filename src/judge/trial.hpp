#pragma once

#include "core/trace.hpp"
#include "judge/judge.hpp"
#include "judge/site.hpp"

namespace handoff::judge {

struct Trial {
  TestReport report;
  int test_runs = 0;
  Strings notes;
  Trace trace;  ///< empty unless it was asked for
};

/// Lays a tree out in a snapshot and runs the selected tests on it. Nothing is remembered.
Trial hold_trial(const Site& site, const Question& question, bool traced);

/// Puts each dependency in `folder`, which the sandbox shows at `view.path`. Returns the paths
/// made.
Strings supply_dependencies(const View& view, const Path& folder, sys::Sandbox& sandbox);

}  // namespace handoff::judge
