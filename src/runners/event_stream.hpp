#pragma once

#include <functional>

#include "runners/runner.hpp"

/// For frameworks that take a plugin of ours. The plugin reads a plan from the file that
/// $HANDOFF_PLAN names, and appends one JSON event a line to the plan's `events` file:
///
///     alive                               the plugin is loaded, and the clock runs
///     ready                               the framework has started
///     open, close {location}              a file's own code is running
///     planned {ids}                       tests that will run
///     start {id}                          a test began
///     pause {id}                          it failed, but will be tried again
///     result {id, outcome, message}       a test ended
///     fault {location, outcome, message}  a file or folder cannot load
///     foreign {message, remedy}           project code came from outside the tree
///     loaded {paths}                      files and folders from which code comes
///     end                                 nothing is left to run
namespace handoff::runners {

/// `launch` as `run_with_plugin` starts it.
Launch with_plan(const Workbench& bench, Launch launch);

/// Runs `launch`. After a crash or a hang it runs it again, for the tests that have no result.
/// `remedy` is for a framework that does not start.
TestReport run_with_plugin(Workbench& bench, const Selection& selection, Launch launch,
                           const std::string& remedy);

/// The selection's locations that exist in the tree, less any that lie in another.
Strings outermost_locations(const Workbench& bench, const Selection& selection);

}  // namespace handoff::runners
