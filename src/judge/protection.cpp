#include "judge/protection.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "core/selector.hpp"
#include "runners/runner.hpp"

namespace handoff::judge {
namespace {

/// The function called `name`, with the attributes above it, found by indentation. Where there is
/// no such function it is the whole file, so that an edit is reported rather than missed.
std::string definition_of(const std::string& source, const std::string& name) {
  const Strings lines = split(source, '\n');
  const auto indent = [](const std::string& line) { return line.find_first_not_of(" \t\r"); };
  Strings found;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (!contains(*line, "fn " + name + "(") && !contains(*line, "def " + name + "(")) continue;
    auto first = line;
    while (first != lines.begin() &&
           (trim(*(first - 1)).starts_with("#[") || trim(*(first - 1)).starts_with('@')))
      --first;
    found.insert(found.end(), first, std::find_if(line + 1, lines.end(), [&](const auto& each) {
                   return indent(each) <= indent(*line);
                 }));
  }
  return found.empty() ? source : join(found, "\n");
}

}  // namespace

Protection::Protection(git::Store store, TreeId trusted_tree, const TestSettings& settings,
                       const Graph& graph, Reach reach)
    : store_(std::move(store)),
      trusted_(std::move(trusted_tree)),
      checkers_(graph.checkers()),
      locations_(locations_of(checkers_)),
      test_files_(runners::runner_of(settings).test_files),
      settings_files_(runners::runner_of(settings).settings_files),
      chosen_(settings.protect),
      owned_(graph.staffed_paths()),
      reach_(reach) {
  if (reach == Reach::suite) append(locations_, locations_of(settings.suite));
  // A script that the command runs is part of the runner.
  for (const auto& word : shell_words(settings.command)) {
    const std::string path = normalize_path(word);
    if (contains(file_name_of(path), ".") && path != "." && !leaves_tree(path))
      settings_files_.push_back(path);
  }
}

bool Protection::holds_checker(const std::string& path) const {
  const std::string dotted = "." + replace_all(path.substr(0, path.rfind('.')), "/", ".");
  return std::ranges::any_of(locations_, [&](const std::string& location) {
    const bool is_its_class =
        contains(location, ".") && dotted.ends_with("." + location.substr(0, location.find('$')));
    return location == path || is_its_class ||
           (is_within(path, location) && any_covers(test_files_, path));
  });
}

bool Protection::protects(const std::string& path) const {
  if (has(owned_, path)) return false;
  const bool is_test = any_covers(test_files_, path);
  const bool is_of_suite =
      is_test || covers("**/tests", path) || covers("test", path);  // with its data
  const bool guarded =
      holds_checker(path) || any_covers(chosen_, path) || (is_of_suite && reach_ == Reach::suite);
  // A unit's folder or glob claims the code in it, but not its test files or the runner's settings.
  return any_covers(settings_files_, path) || (guarded && (is_test || !any_covers(owned_, path)));
}

Protection::Applied Protection::apply(const TreeId& tree) const {
  std::vector<git::Entry> restored = store_.changes(tree, trusted_);
  std::erase_if(restored, [&](const git::Entry& entry) { return !protects(entry.path); });
  return {store_.edit(tree, restored), git::paths_of(restored)};
}

Strings Protection::edited_checkers(const TreeId& tree) const {
  const Strings changed = git::paths_of(store_.changes(trusted_, tree));
  Strings edited;
  for (const auto& checker : checkers_) {
    const std::string file = location_of(checker);
    if (!has(changed, file) || protects(file)) continue;
    const std::string name = checker.substr(checker.rfind(':') + 1);
    const auto text_in = [&](const TreeId& each) {
      return definition_of(store_.read(each, file).value_or(""), name);
    };
    if (text_in(trusted_) != text_in(tree)) edited.push_back(checker);
  }
  return edited;
}

}  // namespace handoff::judge
