#include <algorithm>

#include "core/paths.hpp"
#include "runners/event_stream.hpp"
#include "runners/python.hpp"

namespace handoff::runners {
namespace {

constexpr auto django_suite = "tests/runtests.py";

bool is_django(const TreeFiles& project) {
  return contains(project.read(django_suite), "django") ||
         contains(project.read("manage.py"), "django");
}

std::string start_folder(const TreeFiles& project) {
  return project.has_file("tests/test*.py") && !project.has_file("tests/__init__.py") ? "tests"
                                                                                      : ".";
}

/// Discovery enters a folder only if it is a package.
bool is_discoverable(const TreeFiles& project, const std::string& file, const std::string& start) {
  std::string folder = parent_of(file);
  while (folder != start && folder != "." &&
         std::ranges::binary_search(project.files(), folder + "/__init__.py"))
    folder = parent_of(folder);
  return folder == start;
}

bool detect_unittest(const TreeFiles& project) {
  if (project.has_file("**/conftest.py") || project.has_file("pytest.ini")) return false;
  for (const char* file : {"pyproject.toml", "setup.cfg", "tox.ini"}) {
    const std::string text = project.read(file);
    if (contains(text, "[tool.pytest") || contains(text, "[tool:pytest") ||
        contains(text, "[pytest"))
      return false;
  }
  if (is_django(project)) return true;
  // Only if unittest would miss nothing: it passes over plain test functions and classes.
  bool any = false;
  const std::string start = start_folder(project);
  for (const auto& file : project.files()) {
    if (covers("**/*_test.py", file)) return false;
    if (!covers("**/test_*.py", file) && !covers("**/tests.py", file)) continue;
    const std::string text = "\n" + project.read(file);
    const bool plain_class = std::ranges::any_of(split(text, '\n'), [](const std::string& line) {
      return line.starts_with("class Test") && !contains(line, "(");
    });
    if (!is_discoverable(project, file, start) || plain_class || !contains(text, "unittest") ||
        contains(text, "pytest") || contains(text, "\ndef test") ||
        contains(text, "\nasync def test")) {
      return false;
    }
    any = true;
  }
  return any;
}

std::string unittest_command(const TreeFiles& project) {
  if (contains(project.read(django_suite), "django")) return std::string("python ") + django_suite;
  if (is_django(project)) return "python manage.py test";
  return start_folder(project) == "." ? "python -m unittest discover"
                                      : "python -m unittest discover -s tests";
}

/// Django sets up only the applications that its labels name, so it needs them to be quick.
Strings django_labels(const RunContext& context, const Selection& selection) {
  const Strings words = shell_words(context.settings.command);
  const auto script = std::ranges::find_if(words, [](const std::string& word) {
    return word.ends_with("runtests.py") || word.ends_with("manage.py");
  });
  if (script == words.end() || selection.everything()) return {};
  const std::string top = parent_of(normalize_path(*script));
  Strings labels;
  for (std::string location : outermost_locations(context, selection)) {
    if (location == top || !is_within(location, top)) return {};
    if (top != ".") location.erase(0, top.size() + 1);
    if (location.ends_with(".py")) location.resize(location.size() - 3);
    labels.push_back(replace_all(location, "/", "."));
  }
  return labels;
}

TestReport run_unittest(RunContext& context, const Selection& selection) {
  if (!selection.everything() && outermost_locations(context, selection).empty()) return {};
  Launch launch = python_launch(context);
  // unittest takes no plugins, so ours comes in through the hook that every interpreter runs.
  sys::write_file(context.io.host / "sitecustomize.py",
                  "import handoff_unittest\n\nhandoff_unittest.install()\n");
  (void)context.install("python/handoff_unittest.py");
  launch.env["DJANGO_TEST_PROCESSES"] = "1";
  launch.args = django_labels(context, selection);
  return run_with_plugin(context, selection, launch, [] {
    return "Install the project's dependencies, or set `command` under [tests] to one "
           "that runs unittest in a single process.";
  });
}

Strings unittest_settings_files() {
  Strings patterns{"**/runtests.py", "manage.py", "unittest.py", "unittest"};
  append(patterns, python_hook_files());
  return patterns;
}

}  // namespace

Runner unittest_runner() {
  return {.name = "unittest",
          .language = Language::python,
          .probe = "python3 --version",
          .test_files = python_test_files(),
          .settings_files = unittest_settings_files(),
          .detect = detect_unittest,
          .default_command = unittest_command,
          .run = run_unittest,
          .installer = [](const sys::Environment&) -> std::string {
            return "sudo apt-get install python3";
          },
          .toolchain = python_toolchain};
}

}  // namespace handoff::runners
