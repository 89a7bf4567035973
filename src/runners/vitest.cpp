#include "runners/command_options.hpp"
#include "runners/event_stream.hpp"
#include "runners/javascript.hpp"

namespace handoff::runners {
namespace {

TestReport run_vitest(RunContext& context, const Selection& selection) {
  Launch launch = javascript_launch(context);
  // vitest refuses an option that is given twice.
  launch.script = without_options(
      launch.script,
      {"--run", "--watch", "-w", "--no-watch", "--ui", "--bail", "--fileParallelism",
       "--file-parallelism", "--no-file-parallelism", "--no-fileParallelism"},
      "vitest");
  (void)context.install("node/vitest-runner.mjs");
  (void)context.install("node/vitest-groups.cjs");
  launch.args = {"--run", "--no-file-parallelism", "--bail=0",
                 "--reporter=" + context.install("node/vitest-reporter.mjs")};
  if (!runs_whole_suite(context, selection)) {
    launch.script =
        without_options(launch.script, {"--coverage", "--no-coverage", "--coverage.enabled"});
    launch.args.emplace_back("--coverage.enabled=false");
  }
  const auto filter_for = [](const std::string& location) { return location; };
  if (!add_file_filters(launch, context, selection, filter_for)) return {};
  TestReport report = run_javascript(context, selection, launch);
  // Before version 3 it exits at once if there is no test file, as in a new project's scaffold.
  const bool has_none = report.tests().empty() && report.faults().size() == 1 &&
                        contains(report.faults().front().message, "No test files found");
  return has_none ? TestReport() : std::move(report);
}

}  // namespace

Runner vitest_runner() {
  return for_javascript(
      {.name = "vitest",
       .settings_files = {"**/vitest.config.*", "**/vitest.workspace.*", "**/vitest.setup.*",
                          "**/setupTests.*", "**/vite.config.*"},
       .detect = [](const TreeFiles& project) { return uses_package(project, "vitest"); },
       .default_command = [](const TreeFiles&) -> std::string { return "npx vitest run"; },
       .run = run_vitest,
       .arguments_for = file_and_name});
}

}  // namespace handoff::runners
