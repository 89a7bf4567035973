#include "runners/node.hpp"

#include "sys/programs.hpp"

namespace handoff::runners {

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

Toolchain node_toolchain(const TestSettings& /*settings*/, const sys::Environment& env) {
  const std::string node =
      trim(sys::run({.argv = {"node", "-p", "process.execPath"}, .folder = "/", .env = env}).out);
  if (node.empty()) return {};
  return {sys::installation_of(node, env), {{"PATH", Path(node).parent_path()}}};
}

Inputs node_inputs(const RunContext& context) {
  Strings paths = above_the_tree(context, {"node_modules", "package.json"});
  append(paths, split(sys::variable("NODE_PATH", context.sandbox.env), ':'));
  return paths;
}

const Strings& node_test_files() {
  static const Strings patterns{"**/*.test.*", "**/*.spec.*", "**/__tests__", "**/__snapshots__",
                                "**/__mocks__"};
  return patterns;
}

Strings node_arguments_for(const std::string& id) {
  if (name_of(id).empty()) return {id};
  return {location_of(id), "-t",
          "^" + replace_all(regex_quote(name_of(id)), "::", "( | > )") + "$"};
}

}  // namespace handoff::runners
