#include "core/paths.hpp"
#include "runners/event_stream.hpp"
#include "runners/python.hpp"

namespace handoff::runners {
namespace {

constexpr auto install_hint = "python3 -m pip install pytest";

TestReport run(Workbench& bench, const Selection& selection) {
  Launch launch = python_launch(bench);
  (void)bench.install("python/handoff_pytest.py");
  launch.args = {"-p", "handoff_pytest"};
  if (!selection.everything()) {
    // Files, never test ids: given one id that it cannot find, pytest runs nothing.
    const Strings locations = outermost_locations(bench, selection);
    if (locations.empty()) return {};
    for (const auto& location : locations) launch.args.push_back(bench.tree.inside / location);
  }
  return run_with_plugin(bench, selection, launch,
                         std::string("Install pytest and the project's plugins (") + install_hint +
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
          .install_hint = install_hint,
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
          .arguments_for = [](const std::string& id) { return Strings{id}; },
          .toolchain = python_toolchain};
}

}  // namespace handoff::runners
