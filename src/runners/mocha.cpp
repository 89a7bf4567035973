#include "runners/command_options.hpp"
#include "runners/event_stream.hpp"
#include "runners/javascript.hpp"

namespace handoff::runners {
namespace {

/// A selection adds no files: mocha's share their globals and hooks, so the plugin loads them all.
TestReport run_mocha(RunContext& context, const Selection& selection) {
  if (!selection.everything() && outermost_locations(context, selection).empty()) return {};
  Launch launch = javascript_launch(context);
  launch.script = without_options(launch.script,
                                  {"--watch", "-w", "--parallel", "-p", "--bail", "-b"}, "mocha");
  (void)context.install("node/around.cjs");
  launch.args = {"--require=" + context.install("node/mocha-plugin.cjs"), "--no-watch",
                 "--no-parallel", "--no-bail"};
  return run_javascript(context, selection, launch);
}

bool detect_mocha(const TreeFiles& project) {
  return (uses_package(project, "mocha") || project.has_file(".mocharc.*")) &&
         !uses_jest_or_vitest(project);
}

Strings mocha_arguments(const std::string& id) {
  if (name_of(id).empty()) return {id};
  return {"--grep", "^" + name_pattern(id) + "$"};
}

}  // namespace

Runner mocha_runner() {
  return for_javascript(
      {.name = "mocha",
       .test_files = {"test/**/*.*js", "test/**/*.*ts"},
       .settings_files = {"**/.mocharc.*", "**/babel.config.*", "**/.babelrc*", ".c8rc*",
                          ".nycrc*"},
       .detect = detect_mocha,
       .default_command = [](const TreeFiles&) -> std::string { return "npx mocha"; },
       .run = run_mocha,
       .arguments_for = mocha_arguments});
}

}  // namespace handoff::runners
