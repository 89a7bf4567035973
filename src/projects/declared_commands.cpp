#include "projects/declared_commands.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "projects/ecosystems.hpp"

namespace handoff::projects {
namespace {

/// What stands after and below the keys that hold commands, in tox.ini or in YAML. Elsewhere a
/// tool's name is a dependency, an environment or a job.
Strings command_values(const Strings& lines) {
  const Strings keys{"commands", "run", "script", "cmds"};
  Strings values;
  std::optional<std::size_t> key_column;
  for (const auto& line : lines) {
    const std::size_t column = line.find_first_not_of(" \t\r-");
    if (column == std::string::npos || line[column] == '#') continue;
    const std::size_t end = line.find_first_of(":=", column);
    if (key_column && column > *key_column) {
      values.push_back(line);
    } else if (end != std::string::npos && has(keys, trim(line.substr(column, end - column)))) {
      key_column = column;
      values.push_back(line.substr(end + 1));
    } else {
      key_column.reset();
    }
  }
  return values;
}

/// A line of commands without its mark and its comment, and with tox's default arguments.
std::string command_in(const std::string& line) {
  std::string text = trim(line.substr(0, line.find(" #")));
  for (const std::string_view start : {"- ", "cmd:", "@"}) {
    if (text.starts_with(start)) text = trim(text.substr(start.size()));
  }
  text = replace_all(replace_all(text, "{posargs}", ""), "{envpython}", "python");
  constexpr std::string_view defaults = "{posargs:";
  const std::size_t start = text.find(defaults);
  if (const std::size_t end = text.find('}', start); end != std::string::npos)
    text.erase(end, 1).erase(start, defaults.size());
  return text;
}

}  // namespace

Strings command_files(const TreeReader& tree, const std::string& folder) {
  Strings files;
  for (const char* name :
       {"Makefile", "justfile", "Justfile", "tox.ini", "Taskfile.yml", ".gitlab-ci.yml",
        "scripts/lint.sh", "scripts/lint", "scripts/check.sh", "scripts/check"}) {
    if (tree.has(join_path(folder, name))) files.push_back(join_path(folder, name));
  }
  if (folder == ".") append(files, tree.files_in(".github/workflows"));
  return files;
}

std::vector<std::pair<std::string, Step>> declared_commands(const TreeReader& tree,
                                                            const std::string& folder) {
  std::vector<std::pair<std::string, Step>> found;
  const Strings files = command_files(tree, folder);
  tree.load(files);
  for (const auto& file : files) {
    if (file_name_of(file) == "Makefile") {
      const Makefile makefile(tree.read(file));
      for (const auto& target : makefile.targets()) {
        if (names_a_side_effect(target)) continue;
        for (auto& step : makefile.recipe_of(target)) found.emplace_back(file, std::move(step));
      }
      continue;
    }
    const std::string text = replace_all(tree.read(file), "\r\n", "\n");
    Strings lines = split(replace_all(text, "\\\n", " "), '\n');
    if (has(Strings{".ini", ".yml", ".yaml"}, Path(file).extension().string()))
      lines = command_values(lines);
    for (const auto& line : lines) {
      for (auto& step : steps_of(command_in(line))) found.emplace_back(file, std::move(step));
    }
  }
  return found;
}

Makefile makefile_in(const TreeReader& tree, const std::string& folder) {
  return Makefile(tree.read(tree.first_of(folder, {"GNUmakefile", "makefile", "Makefile"})));
}

std::optional<Step> step_of_make_test(const TreeReader& tree, const std::string& folder,
                                      const std::string& runner) {
  const Makefile makefile = makefile_in(tree, folder);
  std::vector<Step> steps;
  for (const auto& target : makefile.targets_behind("test"))
    std::ranges::move(makefile.recipe_of(target), std::back_inserter(steps));
  const bool moves =
      std::ranges::any_of(steps, [](const Step& step) { return step.tool() == "cd"; });
  std::erase_if(steps, [&](const Step& step) { return runner_in(step) != runner; });
  if (moves || steps.size() != 1 || !can_stand_alone(steps[0], tree, folder)) return std::nullopt;
  return steps[0];
}

bool can_stand_alone(const Step& step, const TreeReader& tree, const std::string& folder) {
  if (step.is_compound || step.text.find_first_of("${`*") != std::string::npos) return false;
  for (std::size_t at = 1; at < step.words.size(); ++at) {
    const std::string& word = step.words[at];
    const std::string path = normalize_path(folder + "/" + replace_all(word, "...", ""));
    const bool is_verb = at <= 2 && has(Strings{"check", "test", "vet", "clippy"}, word);
    if (!is_verb && !word.starts_with('-') && !step.words[at - 1].starts_with('-') &&
        !tree.has(path) && !tree.has_folder(path))
      return false;
  }
  return true;
}

std::string with_arguments_of(const Step& step, const std::string& program, std::size_t first) {
  std::string command;
  for (const auto& each : step.variables) {
    const std::size_t value = each.find('=') + 1;
    command += each.substr(0, value) + shell_quote(each.substr(value)) + " ";
  }
  const auto arguments = std::span(step.words).subspan(std::min(first, step.words.size()));
  return trim(command + program + " " + shell_join(arguments));
}

}  // namespace handoff::projects
