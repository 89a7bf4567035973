#pragma once

#include <functional>

#include "runners/runner.hpp"

namespace handoff::runners {

/// How to drive a command whose only voice is JUnit XML.
struct JUnitCommand {
  std::function<Launch(const Selection&)> launch;
  /// The launch runs only what is selected, so after a crash each selector can be tried alone.
  bool can_select = false;
  /// Exit status 0 does not mean that the tests passed, and any other means that a part of the
  /// build failed: the reports of the other parts still stand.
  bool exit_is_about_build = false;
};

TestReport run_junit_command(RunContext& context, const Selection& selection,
                             const JUnitCommand& command);

}  // namespace handoff::runners
