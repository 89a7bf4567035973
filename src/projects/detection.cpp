#include "projects/detection.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "runners/runner.hpp"

namespace handoff::projects {
namespace {

bool has_source_folder(const Strings& files) {
  return !has(files, "src/__init__.py") &&
         std::ranges::any_of(files, [](const auto& file) { return covers("src/**/*.py", file); });
}

/// Whether `src` can go on the path unasked, for what an install would give. A loose module there
/// could hide one of Python's own, and an extension would not have been built.
bool stands_for_an_install(const Strings& files) {
  const auto is_in_the_way = [](const std::string& file) {
    return (parent_of(file) == "src" && file.ends_with(".py")) ||
           has(Strings{".c", ".cc", ".cpp", ".pyx", ".rs"}, Path(file).extension().string());
  };
  return has_source_folder(files) && (has(files, "pyproject.toml") || has(files, "setup.py")) &&
         std::ranges::none_of(files, is_in_the_way);
}

/// Then a move to `src` has to bring that setting along.
bool sets_own_path(const git::Store& store, const TreeId& tree) {
  return std::ranges::any_of(Strings{"pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini"},
                             [&](const auto& file) {
                               return contains(store.read(tree, file).value_or(""), "pythonpath");
                             });
}

void add_source_folder(TestSettings& settings, const git::Store& store, const TreeId& tree) {
  if (!runners::is_python(settings) || settings.env.contains("PYTHONPATH") ||
      !stands_for_an_install(git::paths_of(*store.listing(tree))))
    return;
  settings.env["PYTHONPATH"] = sys::variable("PYTHONPATH");
  sys::prepend_path(settings.env, "PYTHONPATH", "src");
}

std::optional<TestSettings> try_to_detect(const Config& config, const git::Store& store,
                                          const TreeId& tree) {
  try {
    return complete_settings(config, store, tree);
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

}  // namespace

TestSettings complete_settings(const Config& config, const git::Store& store, const TreeId& tree) {
  std::optional<Strings> files;
  const runners::TreeFiles project{
      [&]() -> const Strings& {
        return files ? *files : files.emplace(git::paths_of(*store.listing(tree)));
      },
      [&](const std::string& path) { return store.read(tree, path).value_or(""); }};
  return runners::complete(config.tests, project, config.graph.checkers());
}

TestSettings fitted_settings(const Config& config, const git::Store& store, const TreeId& tree) {
  TestSettings settings = complete_settings(config, store, tree);
  if (runners::is_python(settings) && has_source_folder(git::paths_of(*store.listing(tree))))
    settings.env.try_emplace("PYTHONPATH", "src");
  return settings;
}

TestSettings settings_for_changes(const Config& config, const git::Store& store, const TreeId& base,
                                  const std::vector<TreeId>& changes) {
  std::optional<TestSettings> found = try_to_detect(config, store, base);
  for (const auto& tree : config.tests.runner.empty() ? changes : std::vector<TreeId>{}) {
    // unittest would pass over the plain test functions that a change brings, and pytest runs both.
    if (found && !(config.tests.command.empty() && contains(found->command, "-m unittest"))) break;
    const std::optional<TestSettings> theirs = try_to_detect(config, store, tree);
    if (theirs && (!found || contains(theirs->command, "-m pytest"))) found = theirs;
  }
  TestSettings settings =
      found ? *found : complete_settings(config, store, changes.empty() ? base : changes.front());
  if (!config.tests.runner.empty()) return settings;
  add_source_folder(settings, store, base);
  for (const auto& tree : changes) {
    const auto is_in_src = [](const git::Entry& each) { return covers("src/**/*.py", each.path); };
    if (std::ranges::any_of(store.changes(base, tree), is_in_src) && !sets_own_path(store, tree))
      add_source_folder(settings, store, tree);
  }
  return settings;
}

}  // namespace handoff::projects
