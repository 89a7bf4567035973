#include "runners/command_options.hpp"
#include "runners/event_stream.hpp"
#include "runners/javascript.hpp"
#include "sys/assets.hpp"

/// Node's own test runner, node:test.
namespace handoff::runners {
namespace {

/// Into a node_modules, because Node's coverage counts every file that lies in none.
Path install_plugin(const RunContext& context) {
  const Path folder = context.io.host / "node_modules";
  fs::create_directories(folder);
  for (const std::string name : {"handoff-events.cjs", "around.cjs", "node-preload.cjs",
                                 "node-internals.cjs", "node-files.cjs", "node-tests.cjs"})
    sys::write_file(folder / name, sys::asset("node/" + name));
  return context.io.inside / "node_modules/node-preload.cjs";
}

TestReport run_node(RunContext& context, const Selection& selection) {
  if (!selection.everything() && outermost_locations(context, selection).empty()) return {};
  Launch launch = javascript_launch(context);
  launch.script = without_options(launch.script, {"--watch"});
  // Node takes no flag after a file, and a variable also passes through wrappers.
  const std::string preload = "--require=\"" + install_plugin(context).string() + "\" ";
  launch.env["NODE_OPTIONS"] = preload + sys::variable("NODE_OPTIONS", context.sandbox.env);
  launch.script =
      replace_all(launch.script, "NODE_OPTIONS=", "NODE_OPTIONS=" + shell_quote(preload));
  return run_javascript(context, selection, launch);
}

bool detect_node(const TreeFiles& project) {
  const std::string manifest = project.read("package.json");
  return (contains(manifest, " --test ") || contains(manifest, " --test\"")) &&
         !uses_jest_or_vitest(project) && !uses_package(project, "mocha");
}

}  // namespace

Runner node_runner() {
  return for_javascript(
      {.name = "node",
       .probe = "node --version",
       .test_files = {"**/test/**/*.*js", "**/test/**/*.*ts", "**/test-*.*js", "**/*-test.*js",
                      "**/*_test.*js", "**/test.*js"},
       .settings_files = {"node.config.json", ".c8rc*", ".nycrc*"},
       .detect = detect_node,
       .default_command = [](const TreeFiles&) -> std::string { return "node --test"; },
       .run = run_node,
       .installer = [](const sys::Environment&) -> std::string {
         return "install Node.js 20 or later";
       }});
}

}  // namespace handoff::runners
