#include "core/paths.hpp"
#include "runners/event_stream.hpp"
#include "runners/python.hpp"

namespace handoff::runners {
namespace {

std::string installer(const sys::Environment& env) { return python_installer("pytest", env); }

/// Whether the command does nothing but start pytest, in a way that no file of the tree changes.
bool only_starts_pytest(const Workbench& bench) {
  const std::string& command = bench.settings.command;
  const std::string program = program_of(command);
  const std::string name = file_name_of(program);
  return command.find_first_of(";&|<>()`$*?\n") == std::string::npos &&
         !bench.has_path(bench.relative(program)) &&
         (name == "pytest" || (name.starts_with("python") && contains(command, " -m pytest")));
}

/// What tells a version manager which interpreter to start.
std::string chosen_interpreter(const Workbench& bench) {
  std::string choice;
  for (const auto& name : version_manager_files())
    choice += sys::read_untrusted(bench.tree.host / name).value_or("") + '\0';
  return choice;
}

Launch pytest_launch(const Workbench& bench) {
  Launch launch = python_launch(bench);
  (void)bench.install("python/handoff_pytest.py");
  launch.args = {"-p", "handoff_pytest"};
  if (only_starts_pytest(bench)) launch.forkable = chosen_interpreter(bench);
  return with_plan(bench, launch);
}

TestReport run(Workbench& bench, const Selection& selection) {
  Launch launch = pytest_launch(bench);
  if (!selection.everything()) {
    // Files, never test ids: given one id that it cannot find, pytest runs nothing.
    const Strings locations = outermost_locations(bench, selection);
    if (locations.empty()) return {};
    for (const auto& location : locations) launch.args.push_back(bench.tree.inside / location);
  }
  return run_with_plugin(bench, selection, launch,
                         "Install pytest and the project's plugins (" +
                             installer(bench.sandbox.env) +
                             "), activate their environment, or set `command` under [tests].");
}

Strings settings_files() {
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
          .test_files = python_test_files(),
          .settings_files = settings_files(),
          .detect =
              [](const Project& project) {
                return project.has_file("**/test_*.py") || project.has_file("**/*_test.py") ||
                       project.has_file("**/conftest.py") || project.has_file("pytest.ini") ||
                       contains(project.read("pyproject.toml"), "pytest");
              },
          .default_command = [](const Project&) -> std::string { return "python -m pytest"; },
          .run = run,
          .forkable_launch = pytest_launch,
          .arguments_for = [](const std::string& id) { return Strings{id}; },
          .installer = installer,
          .toolchain = python_toolchain,
          .inputs = [](const Workbench& bench) -> Inputs {
            return python_inputs(bench, {"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml",
                                         "pyproject.toml", "tox.ini", "setup.cfg", "conftest.py"});
          }};
}

}  // namespace handoff::runners
