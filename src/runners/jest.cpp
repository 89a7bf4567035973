#include "runners/event_stream.hpp"
#include "runners/node.hpp"

namespace handoff::runners {
namespace {

constexpr auto install_hint = "npm install";

TestReport run(RunContext& context, const Selection& selection) {
  Launch launch = node_launch(context);
  if (!selection.everything()) {
    for (const auto& location : outermost_locations(context, selection))
      launch.args.push_back("/" + regex_quote(location));
    if (launch.args.empty()) return {};
  }
  append(launch.args, Strings{"--runInBand", "--ci", "--passWithNoTests", "--coverage=false",
                              "--watchman=false", "--watchAll=false", "--bail=0",
                              "--cacheDirectory=" + context.build.inside.string(),
                              "--testRunner=" + context.install("node/jest-runner.cjs"),
                              "--reporters=" + context.install("node/jest-reporter.cjs")});
  return run_with_plugin(
      context, selection, launch,
      "Install the project's packages, as with `npm install`, or set `command` under [tests].");
}

}  // namespace

Runner jest_runner() {
  return {.name = "jest",
          .language = Language::javascript,

          .install_hint = install_hint,
          .test_files = node_test_files(),
          .settings_files = {"**/jest.config.*", "**/jest.setup.*", "**/setupTests.*",
                             "package.json", "**/babel.config.*", "**/.babelrc*", "node_modules"},
          .detect =
              [](const TreeFiles& project) {
                return project.has_file("jest.config.*") ||
                       contains(project.read("package.json"), "\"jest");
              },
          .default_command = [](const TreeFiles&) -> std::string { return "npx jest"; },
          .run = run,
          .arguments_for = node_arguments_for,
          .toolchain = node_toolchain,
          .inputs = node_inputs};
}

}  // namespace handoff::runners
