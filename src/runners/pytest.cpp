#include "core/paths.hpp"
#include "runners/event_stream.hpp"
#include "runners/python.hpp"
#include "runners/shards.hpp"

namespace handoff::runners {
namespace {

std::string installer(const sys::Environment& env) { return python_installer("pytest", env); }

/// Whether the command does nothing but start pytest, in a way that no file of the tree changes.
bool only_starts_pytest(const RunContext& context) {
  const std::string& command = context.settings.command;
  const std::string program = program_of(command);
  const std::string name = file_name_of(program);
  return command.find_first_of(";&|<>()`$*?\n") == std::string::npos &&
         !context.has_path(context.relative(program)) &&
         (name == "pytest" || (name.starts_with("python") && contains(command, " -m pytest")));
}

/// What tells a version manager which interpreter to start.
std::string chosen_interpreter(const RunContext& context) {
  std::string choice;
  for (const auto& name : version_manager_files())
    choice += sys::read_untrusted(context.tree.host / name).value_or("") + '\0';
  return choice;
}

Launch pytest_launch(const RunContext& context) {
  Launch launch = python_launch(context);
  (void)context.install("python/handoff_pytest.py");
  launch.args = {"-p", "handoff_pytest"};
  if (only_starts_pytest(context)) {
    launch.forkable = chosen_interpreter(context);
    launch.scope = loading_scope;
  }
  return with_plan(context, launch);
}

TestReport run_process(RunContext& context, const Selection& selection) {
  Launch launch = pytest_launch(context);
  if (context.grouping) {
    for (const std::string name : {"groups", "imports", "state"})
      (void)context.install("python/handoff_" + name + ".py");
  }
  if (!selection.everything()) {
    // Files, never test ids: given one id that it cannot find, pytest runs nothing.
    const Strings locations = outermost_locations(context, selection);
    if (locations.empty()) return {};
    for (const auto& location : locations) launch.args.push_back(context.tree.inside / location);
  }
  return run_with_plugin(context, selection, launch, [&] {
    return "Install pytest and the project's plugins (" + installer(context.sandbox.env) +
           "), activate their environment, or set `command` under [tests].";
  });
}

TestReport run_pytest(RunContext& context, const Selection& selection) {
  if (!context.grouping) return run_process(context, selection);
  context.grouping->shares_memory = true;
  // Each run collects all the tests, so a new file that bears on a group shows in its state.
  context.grouping->states_cover_listings = true;
  return run_in_shards(context, [&](RunContext& shard) { return run_process(shard, selection); });
}

Strings pytest_settings_files() {
  Strings patterns{
      "**/conftest.py",    "**/pytest.ini", "**/.pytest.ini", "**/pytest.toml", "**/.pytest.toml",
      "**/pyproject.toml", "**/tox.ini",    "**/setup.cfg",   "pytest.py",      "pytest",
      "_pytest",           "pluggy.py",     "pluggy"};
  append(patterns, python_hook_files());
  return patterns;
}

}  // namespace

Runner pytest_runner() {
  return {.name = "pytest",
          .language = Language::python,
          .test_files = python_test_files(),
          .settings_files = pytest_settings_files(),
          .takes_selectors = true,
          .detect =
              [](const TreeFiles& project) {
                return project.has_file("**/test_*.py") || project.has_file("**/*_test.py") ||
                       project.has_file("**/conftest.py") || project.has_file("pytest.ini") ||
                       contains(project.read("pyproject.toml"), "pytest");
              },
          .default_command = [](const TreeFiles&) -> std::string { return "python -m pytest"; },
          .run = run_pytest,
          .forkable_launch = pytest_launch,
          .arguments_for = [](const std::string& id) { return Strings{id}; },
          .installer = installer,
          .toolchain = python_toolchain};
}

}  // namespace handoff::runners
