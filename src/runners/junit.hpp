#pragma once

#include <functional>

#include "runners/runner.hpp"

namespace handoff::runners {

/// How to drive a command whose only voice is JUnit XML.
struct JUnitCommand {
  std::function<Launch(const Selection&)> launch;
  /// The launch runs only what is selected, so after a crash each selector can be tried alone.
  bool can_select = false;
  /// For a command that exits with 0 though tests fail: adds the faults that its ending shows.
  /// `location` stands for all that it was asked to run.
  std::function<void(const sys::Exit&, const std::string& location, TestReport&)> read_exit;
};

TestReport run_junit_command(RunContext& context, const Selection& selection,
                             const JUnitCommand& command);

}  // namespace handoff::runners
