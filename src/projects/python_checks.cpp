#include <algorithm>

#include "core/paths.hpp"
#include "projects/declared_commands.hpp"
#include "projects/ecosystems.hpp"

namespace handoff::projects {
namespace {

struct Tool {
  std::string name;
  std::string verb;
  std::string command;
  Strings own_files;  ///< that exist only to configure it
};

/// The file of `folder` that configures the tool, or "".
std::string settings_of(const Tool& tool, const TreeReader& tree, const std::string& folder) {
  if (std::string own = tree.first_of(folder, tool.own_files); !own.empty()) return own;
  for (const char* name : {"pyproject.toml", "setup.cfg"}) {
    const std::string text = "\n" + tree.read(join_path(folder, name));
    if (contains(text, "\n[tool." + tool.name) || contains(text, "\n[" + tool.name + "]"))
      return join_path(folder, name);
  }
  return "";
}

/// mypy has to be told what to check, unless its settings do.
Strings mypy_targets(const TreeReader& tree, const std::string& folder, const std::string& file) {
  const std::string& text = tree.read(file);
  std::string section = text.substr(std::min(text.find("mypy]"), text.size()));
  section = replace_all(section.substr(0, section.find("\n[")), " ", "");
  if (contains(section, "\nfiles=") || contains(section, "\npackages=") ||
      contains(section, "\nmodules="))
    return {};
  if (tree.has_folder(join_path(folder, "src"))) return {"src"};
  Strings packages = tree.folders_with({"__init__.py"});
  std::erase_if(packages, [&](const std::string& package) {
    return package == folder || parent_of(package) != folder || is_foreign(package) ||
           file_name_of(package).starts_with("test");
  });
  for (auto& package : packages) package = file_name_of(package);
  return packages.empty() ? Strings{"."} : packages;
}

/// With these, a tool passes whatever the code is like.
bool checks_nothing(const Step& step) {
  return step.has_any({"--version", "--install-types", "--verifytypes", "--fix-only", "--diff",
                       "--add-noqa", "--show-files", "--show-settings"});
}

void add_tool(const Tool& tool, const TreeReader& tree, const std::string& folder,
              const std::vector<std::pair<std::string, Step>>& declared, Setup& setup) {
  const std::string settings = settings_of(tool, tree, folder);
  for (const auto& [file, written] : declared) {
    const Step step(written.without_fixes());
    // A workflow may run it in another folder.
    const bool is_for_here = !settings.empty() || !file.starts_with('.');
    if (step.tool() != tool.name || (!tool.verb.empty() && step.verb() != tool.verb) ||
        !is_for_here || checks_nothing(step) || !can_stand_alone(step, tree, folder))
      continue;
    Project check =
        detected_check(settings.empty() ? file : settings, tool.name,
                       with_arguments_of(step, tool.command, tool.verb.empty() ? 1 : 2));
    check.root = folder;
    add_project(setup, std::move(check));
    return;
  }
  // Such a project keeps pyright for its published types, and need not pass a whole check.
  if (settings.empty() ||
      (tool.name == "pyright" && contains(tree.read(settings), "--verifytypes")))
    return;
  const Strings targets = tool.name == "mypy" ? mypy_targets(tree, folder, settings) : Strings{};
  add_project(setup,
              detected_check(settings, tool.name, trim(tool.command + " " + shell_join(targets))));
}

/// Two branches that each add a migration merge cleanly, and leave a history with two heads.
void add_migration_checks(const TreeReader& tree, Setup& setup) {
  for (const auto& folder : tree.folders_with({"alembic.ini"})) {
    const std::string file = join_path(folder, "alembic.ini");
    if (!holds_no_project(folder) && contains(tree.read(file), "\nscript_location"))
      add_project(setup, detected_check(file, "migrations", "python -m alembic heads"));
  }
  for (const auto& folder : tree.folders_with({"manage.py"})) {
    const std::string file = join_path(folder, "manage.py");
    const bool has_migrations = std::ranges::any_of(
        tree.below(folder), [](const auto& each) { return contains(each.path, "/migrations/0"); });
    if (!holds_no_project(folder) && has_migrations && contains(tree.read(file), "django")) {
      add_project(setup, detected_check(file, "migrations",
                                        "python manage.py makemigrations --dry-run --noinput"));
    }
  }
}

}  // namespace

void find_python_checks(const TreeReader& tree, Setup& setup) {
  // mypy has to see the project's packages. The others may be installed anywhere.
  static const std::vector<Tool> tools{
      {"mypy", "", "python -m mypy", {"mypy.ini", ".mypy.ini"}},
      {"pyright", "", "pyright", {"pyrightconfig.json"}},
      {"ruff", "check", "ruff check --no-fix", {"ruff.toml", ".ruff.toml"}}};
  Strings folders = python_folders(tree);
  for (const auto& tool : tools) append(folders, tree.folders_with(tool.own_files));
  for (const auto& folder : distinct(folders)) {
    if (holds_no_project(folder)) continue;
    auto declared = declared_commands(tree, folder);
    // A step that only advises counts if there is no other.
    std::ranges::stable_partition(
        declared, [](const auto& each) { return !each.second.has_any({"--exit-zero"}); });
    for (const auto& tool : tools) add_tool(tool, tree, folder, declared, setup);
  }
  add_migration_checks(tree, setup);
}

}  // namespace handoff::projects
