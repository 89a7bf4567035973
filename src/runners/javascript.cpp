#include "runners/javascript.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "runners/batches.hpp"
#include "runners/event_stream.hpp"
#include "sys/programs.hpp"

namespace handoff::runners {
namespace {

/// Whether words that may be files follow the framework's name. A wrong yes only costs time.
bool names_files(const std::string& command) {
  const Strings programs{"jest", "jest.js", "vitest", "vitest.mjs", "react-scripts", "bun"};
  const Strings take_a_value{"-c", "--config", "--env", "--timeout", "--preload", "--reporter"};
  const Strings words = shell_words(command);
  auto word = std::ranges::find_if(
      words, [&](const std::string& each) { return has(programs, file_name_of(each)); });
  if (word == words.end()) return false;
  ++word;
  if (word != words.end() && (*word == "test" || *word == "run")) ++word;
  for (; word != words.end(); ++word) {
    if (!word->starts_with('-') && !has(take_a_value, *(word - 1))) return true;
  }
  return false;
}

Toolchain javascript_toolchain(const TestSettings& /*settings*/, const sys::Environment& env) {
  const std::string node =
      trim(sys::run({.argv = {"node", "-p", "process.execPath"}, .folder = "/", .env = env}).out);
  if (node.empty()) return {};
  return {sys::installation_of(node, env), {{"PATH", Path(node).parent_path()}}};
}

}  // namespace

Launch javascript_launch(const RunContext& context) {
  Launch launch{.script = context.settings.command,
                .env = {{"PATH", sys::variable("PATH", context.sandbox.env)}, {"CI", "true"}}};
  sys::prepend_path(launch.env, "PATH", context.tree.inside / "node_modules/.bin");
  // npx would spend its time looking for what is already on the PATH.
  if (launch.script.starts_with("npx " + context.settings.runner)) launch.script.erase(0, 4);
  // npm would take our flags for its own.
  if (launch.script.starts_with("npm ") && !has(shell_words(launch.script), "--"))
    launch.script += " --";
  return launch;
}

TestReport run_javascript(RunContext& context, const Selection& selection, const Launch& launch) {
  (void)context.install("node/handoff-events.cjs");
  return run_with_plugin(context, selection, launch, [] {
    return "Install the project's packages, as with `npm install`, or set `command` under [tests].";
  });
}

bool add_file_filters(Launch& launch, const RunContext& context, const Selection& selection,
                      std::string (*filter_for)(const std::string&)) {
  if (selection.everything()) return true;
  Strings filters;
  for (const auto& location : outermost_locations(context, selection))
    filters.push_back(filter_for(location));
  if (fits_one_argument(filters) && !names_files(launch.script)) append(launch.args, filters);
  return !filters.empty();
}

std::string name_pattern(const std::string& selector) {
  return replace_all(regex_quote(name_of(selector)), "::", "( | > |::)");
}

bool uses_package(const TreeFiles& project, const std::string& framework) {
  return project.has_file(framework + ".config.*") ||
         contains(project.read("package.json"), "\"" + framework);
}

bool uses_jest_or_vitest(const TreeFiles& project) {
  return uses_package(project, "jest") || uses_package(project, "vitest");
}

Runner for_javascript(Runner runner) {
  runner.language = Language::javascript;
  append(runner.test_files,
         Strings{"**/*.test.*", "**/*.spec.*", "**/__tests__", "**/__snapshots__", "**/__mocks__"});
  append(runner.settings_files, Strings{"package.json", "node_modules"});
  if (runner.installer == nullptr)
    runner.installer = [](const sys::Environment&) -> std::string { return "npm install"; };
  if (runner.toolchain == nullptr) runner.toolchain = javascript_toolchain;
  return runner;
}

Strings file_and_name(const std::string& id) {
  if (name_of(id).empty()) return {id};
  return {location_of(id), "-t", "^" + name_pattern(id) + "$"};
}

}  // namespace handoff::runners
