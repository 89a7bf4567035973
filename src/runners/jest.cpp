#include "runners/command_options.hpp"
#include "runners/event_stream.hpp"
#include "runners/javascript.hpp"

namespace handoff::runners {
namespace {

TestReport run_jest(RunContext& context, const Selection& selection) {
  Launch launch = javascript_launch(context);
  launch.script = without_options(
      launch.script,
      {"--maxWorkers", "--max-workers", "-w", "--watch", "--watchAll", "--bail", "-b"}, "jest");
  // A list such as the reporters takes every word up to the next flag, so none may come last.
  launch.args = {"--reporters=" + context.install("node/jest-reporter.cjs"),
                 "--testRunner=" + context.install("node/jest-runner.cjs"),
                 "--cacheDirectory=" + context.build.inside.string(),
                 "--runInBand",
                 "--ci",
                 "--passWithNoTests",
                 "--watchman=false",
                 "--watchAll=false",
                 "--bail=0"};
  if (!runs_whole_suite(context, selection)) launch.args.emplace_back("--coverage=false");
  const auto filter_for = [](const std::string& location) {
    return "/" + regex_quote(location) + "(/|$)";
  };
  if (!add_file_filters(launch, context, selection, filter_for)) return {};
  return run_javascript(context, selection, launch);
}

}  // namespace

Runner jest_runner() {
  return for_javascript(
      {.name = "jest",
       .settings_files = {"**/jest.config.*", "**/jest.setup.*", "**/setupTests.*",
                          "**/babel.config.*", "**/.babelrc*"},
       .detect = [](const TreeFiles& project) { return uses_package(project, "jest"); },
       .default_command = [](const TreeFiles&) -> std::string { return "npx jest"; },
       .run = run_jest,
       .arguments_for = file_and_name});
}

}  // namespace handoff::runners
