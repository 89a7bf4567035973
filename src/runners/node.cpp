#include "runners/batches.hpp"
#include "runners/event_stream.hpp"
#include "sys/programs.hpp"

/// jest and vitest, which differ in little but their flags.
namespace handoff::runners {
namespace {

/// The context's command, with the project's own programs on its PATH.
Launch node_launch(const RunContext& context) {
  (void)context.install("node/handoff-events.cjs");
  Launch launch{
      .script = context.settings.command,
      .env = {
          {"PATH", sys::variable("PATH", context.sandbox.env)}, {"CI", "true"}, {"NO_COLOR", "1"}}};
  sys::prepend_path(launch.env, "PATH", context.tree.inside / "node_modules/.bin");
  // npx would spend its time looking for what is already on the PATH.
  if (launch.script.starts_with("npx jest") || launch.script.starts_with("npx vitest"))
    launch.script.erase(0, 4);
  // npm would take our flags for its own.
  if (launch.script.starts_with("npm ") && !has(shell_words(launch.script), "--"))
    launch.script += " --";
  return launch;
}

/// `filter_for` gives the argument that makes the framework take a file or a folder.
TestReport run(RunContext& context, const Selection& selection, const Strings& flags,
               std::string (*filter_for)(const std::string&)) {
  Launch launch = node_launch(context);
  if (!selection.everything()) {
    for (const auto& location : outermost_locations(context, selection))
      launch.args.push_back(filter_for(location));
    if (launch.args.empty()) return {};
    // The plugin keeps to the selection without them, only more slowly.
    if (!fits_one_argument(launch.args)) launch.args.clear();
  }
  append(launch.args, flags);
  return run_with_plugin(context, selection, launch, [] {
    return "Install the project's packages, as with `npm install`, or set `command` under [tests].";
  });
}

TestReport run_jest(RunContext& context, const Selection& selection) {
  Strings flags{"--runInBand",
                "--ci",
                "--passWithNoTests",
                "--watchman=false",
                "--watchAll=false",
                "--bail=0",
                "--cacheDirectory=" + context.build.inside.string(),
                "--testRunner=" + context.install("node/jest-runner.cjs"),
                "--reporters=" + context.install("node/jest-reporter.cjs")};
  if (!runs_whole_suite(context, selection)) flags.emplace_back("--coverage=false");
  return run(context, selection, flags,
             [](const std::string& location) { return "/" + regex_quote(location) + "(/|$)"; });
}

TestReport run_vitest(RunContext& context, const Selection& selection) {
  (void)context.install("node/vitest-runner.mjs");
  Strings flags{"--run", "--no-file-parallelism", "--bail=0",
                "--reporter=" + context.install("node/vitest-reporter.mjs")};
  if (!runs_whole_suite(context, selection)) flags.emplace_back("--coverage.enabled=false");
  return run(context, selection, flags, [](const std::string& location) { return location; });
}

Toolchain toolchain(const TestSettings& /*settings*/, const sys::Environment& env) {
  const std::string node =
      trim(sys::run({.argv = {"node", "-p", "process.execPath"}, .folder = "/", .env = env}).out);
  if (node.empty()) return {};
  return {sys::installation_of(node, env), {{"PATH", Path(node).parent_path()}}};
}

Inputs inputs(const RunContext& context) {
  Strings paths = above_the_tree(context, {"node_modules", "package.json"});
  append(paths, split(sys::variable("NODE_PATH", context.sandbox.env), ':'));
  return paths;
}

/// Both frameworks take a file and a pattern for the name.
Strings arguments_for(const std::string& id) {
  if (name_of(id).empty()) return {id};
  return {location_of(id), "-t",
          "^" + replace_all(regex_quote(name_of(id)), "::", "( | > )") + "$"};
}

bool uses(const TreeFiles& project, const std::string& framework) {
  return project.has_file(framework + ".config.*") ||
         contains(project.read("package.json"), "\"" + framework);
}

Runner on_node(Runner runner) {
  runner.language = Language::javascript;
  runner.test_files = {"**/*.test.*", "**/*.spec.*", "**/__tests__", "**/__snapshots__",
                       "**/__mocks__"};
  runner.arguments_for = arguments_for;
  runner.installer = [](const sys::Environment&) -> std::string { return "npm install"; };
  runner.toolchain = toolchain;
  runner.inputs = inputs;
  return runner;
}

}  // namespace

Runner jest_runner() {
  return on_node(
      {.name = "jest",
       .settings_files = {"**/jest.config.*", "**/jest.setup.*", "**/setupTests.*", "package.json",
                          "**/babel.config.*", "**/.babelrc*", "node_modules"},
       .detect = [](const TreeFiles& project) { return uses(project, "jest"); },
       .default_command = [](const TreeFiles&) -> std::string { return "npx jest"; },
       .run = run_jest});
}

Runner vitest_runner() {
  return on_node(
      {.name = "vitest",
       .settings_files = {"**/vitest.config.*", "**/vitest.workspace.*", "**/vitest.setup.*",
                          "**/setupTests.*", "**/vite.config.*", "node_modules"},
       .detect = [](const TreeFiles& project) { return uses(project, "vitest"); },
       .default_command = [](const TreeFiles&) -> std::string { return "npx vitest run"; },
       .run = run_vitest});
}

}  // namespace handoff::runners
