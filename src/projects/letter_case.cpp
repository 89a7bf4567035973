#include "projects/letter_case.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "core/selector.hpp"
#include "runners/runner.hpp"
#include "sys/error.hpp"

namespace handoff::projects {
namespace {

/// "*.txt" is "*.[tT][xX][tT]".
std::string in_any_case(const std::string& glob) {
  std::string pattern;
  for (const char letter : lower_case(glob)) {
    const char capital = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    pattern += capital == letter ? std::string{letter} : std::string{'[', letter, capital, ']'};
  }
  return pattern;
}

class Speller {
 public:
  Speller(const git::Store& store, const std::vector<TreeId>& trees) {
    for (const auto& tree : trees) append(files_, git::paths_of(*store.listing(tree)));
    for (const auto& file : files_) lowered_.push_back(lower_case(file));
  }

  [[nodiscard]] std::string spelling_of(const std::string& written) const {
    const std::string lowered = lower_case(written);
    const bool is_glob = written.find_first_of("*?") != std::string::npos;
    Strings meant;
    for (std::size_t index = 0; index < files_.size(); ++index) {
      if (covers(written, files_[index])) return written;
      if (covers(lowered, lowered_[index]))
        meant.push_back(files_[index].substr(0, written.size()));
    }
    // A file that is still to be written may lie in a folder that exists.
    if (meant.empty()) return in_existing_folder(written);
    if (is_glob || contains(written, "["))
      return contains(written, "[") ? written : in_any_case(written);
    meant = distinct(meant);
    if (meant.size() == 1) return meant.front();
    throw UsageError(
        "the configuration's '" + written + "' could mean " + meant[0] + " or " + meant[1],
        "Write it in the letter case that it has in the repository.");
  }

 private:
  [[nodiscard]] std::string in_existing_folder(const std::string& written) const {
    if (parent_of(written) == ".") return written;
    const std::string folder = spelling_of(parent_of(written));
    return has(files_, folder) ? written : join_path(folder, file_name_of(written));
  }

  Strings files_;
  Strings lowered_;
};

/// Asked first, since to list a large tree takes long.
Strings absent_from(const git::Store& store, const TreeId& tree, Strings paths) {
  std::erase_if(paths, [](const auto& path) { return path == "." || contains(path, "\n"); });
  if (paths.empty()) return {};
  std::string questions;
  for (const auto& path : paths) questions += tree.str() + ":" + path + "\n";
  const Strings answers =
      split(store.output({"cat-file", "--batch-check=found"}, {.input = questions}), '\n');
  Strings absent;
  for (std::size_t index = 0; index < paths.size(); ++index) {
    if (answers.at(index) != "found") absent.push_back(paths[index]);
  }
  return absent;
}

void respell(const std::vector<Strings*>& lists, const git::Store& store,
             const std::vector<TreeId>& trees) {
  Strings selectors;
  for (const Strings* list : lists) append(selectors, *list);
  const Strings absent = absent_from(store, trees.back(), locations_of(selectors));
  if (absent.empty()) return;

  const Speller speller(store, trees);
  std::map<std::string, std::string> spellings;
  for (const auto& path : absent) spellings[path] = speller.spelling_of(path);
  for (Strings* list : lists) {
    for (auto& selector : *list) {
      const std::string location = location_of(selector);
      if (spellings.contains(location))
        selector.replace(0, location.size(), spellings.at(location));
    }
    *list = distinct(*list);
  }
}

}  // namespace

void match_letter_case(Config& config, const git::Store& store, const std::vector<TreeId>& trees) {
  std::vector<Strings*> lists{&config.tests.protect};
  for (auto& unit : config.graph.units) lists.push_back(&unit.paths);
  // The name of a class is not a path.
  if (config.tests.runner.empty() ||
      runners::runner_of(config.tests).location != runners::Location::class_name) {
    lists.push_back(&config.tests.suite);
    for (auto& unit : config.graph.units) lists.push_back(&unit.tests);
    for (auto& handoff : config.graph.handoffs)
      lists.insert(lists.end(), {&handoff.upstream, &handoff.downstream, &handoff.integrated});
  }
  respell(lists, store, trees);
}

void match_letter_case(Strings& selectors, const git::Store& store,
                       const std::vector<TreeId>& trees) {
  respell({&selectors}, store, trees);
}

Strings naming_nothing(const Strings& paths, const git::Store& store, const TreeId& tree) {
  Strings absent = absent_from(store, tree, paths);
  if (absent.empty()) return {};
  const git::Listing files = store.listing(tree);
  std::erase_if(absent, [&](const std::string& pattern) {
    return std::ranges::any_of(*files,
                               [&](const auto& file) { return covers(pattern, file.path); });
  });
  return absent;
}

}  // namespace handoff::projects
