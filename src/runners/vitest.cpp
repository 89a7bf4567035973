#include "runners/event_stream.hpp"
#include "runners/node.hpp"

namespace handoff::runners {
namespace {

constexpr auto install_hint = "npm install";

TestReport run(RunContext& context, const Selection& selection) {
  Launch launch = node_launch(context);
  if (!selection.everything()) {
    launch.args = outermost_locations(context, selection);
    if (launch.args.empty()) return {};
  }
  (void)context.install("node/vitest-runner.mjs");
  append(launch.args,
         Strings{"--run", "--passWithNoTests", "--no-file-parallelism", "--coverage.enabled=false",
                 "--bail=0", "--reporter=" + context.install("node/vitest-reporter.mjs")});
  return run_with_plugin(
      context, selection, launch,
      "Install the project's packages, as with `npm install`, or set `command` under [tests].");
}

}  // namespace

Runner vitest_runner() {
  return {.name = "vitest",
          .language = Language::javascript,

          .install_hint = install_hint,
          .test_files = node_test_files(),
          .settings_files = {"**/vitest.config.*", "**/vitest.workspace.*", "**/vitest.setup.*",
                             "**/setupTests.*", "**/vite.config.*", "node_modules"},
          .detect =
              [](const TreeFiles& project) {
                return project.has_file("vitest.config.*") ||
                       contains(project.read("package.json"), "\"vitest");
              },
          .default_command = [](const TreeFiles&) -> std::string { return "npx vitest run"; },
          .run = run,
          .arguments_for = node_arguments_for,
          .toolchain = node_toolchain,
          .inputs = node_inputs};
}

}  // namespace handoff::runners
