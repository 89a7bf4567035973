#include "regression/pruning.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/paths.hpp"

namespace handoff::regression {
namespace {

using syntax::Declaration;

/// Adds what is stale by now, and its names to `shared` or to the file's own. True if it added any.
bool spread(TestFile& file, syntax::Words& shared, std::set<std::size_t>& stale) {
  const std::vector<Declaration>& all = file.source->declarations;
  std::set<std::optional<std::size_t>> unprepared;
  for (const std::size_t index : stale) {
    if (all[index].is_setup) unprepared.insert(all[index].parent);
  }
  const auto is_gone = [&](const std::string& word) {
    return file.gone.contains(word) || shared.contains(word);
  };
  const std::size_t before = stale.size();
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Declaration& each = all[index];
    if (stale.contains(index) || (file.holds_code && !each.is_test)) continue;
    const bool is_stale = file.broken.contains(index) ||
                          (each.parent && stale.contains(*each.parent)) ||
                          (each.is_test && unprepared.contains(each.parent)) ||
                          std::ranges::any_of(each.words, is_gone);
    if (!is_stale) continue;
    stale.insert(index);
    // A member is no name of the file's, and many classes have a `setUp`.
    const bool is_own = each.kind == Declaration::Kind::import || each.parent;
    const bool is_hidden = each.is_setup || (each.parent && stale.contains(*each.parent) &&
                                             each.kind != Declaration::Kind::import);
    if (!is_hidden && !each.name.empty()) (is_own ? file.gone : shared).insert(each.name);
  }
  return stale.size() > before;
}

}  // namespace

Stale find_stale(const std::vector<TestFile>& files) {
  std::vector<TestFile> pending = files;
  syntax::Words shared;
  Stale stale;
  for (bool grew = true; grew;) {
    grew = false;
    for (auto& file : pending) grew = spread(file, shared, stale[file.source->path]) || grew;
  }
  return stale;
}

std::set<std::size_t> blamed_by(const std::string& message, const syntax::SourceText& file) {
  std::set<std::size_t> blamed;
  const std::string mark = file_name_of(file.path) + ":";
  bool is_warning = false;
  for (const auto& line : split(message, '\n')) {
    if (line.starts_with("warning") || line.starts_with("error"))
      is_warning = line.starts_with("warning");
    const std::size_t at = line.find(mark);
    if (is_warning || at == std::string::npos ||
        (at > 0 && !contains(" /\t", line.substr(at - 1, 1))))
      continue;
    // Java's is "Name.java:[12,5]".
    const long number =
        std::strtol(replace_all(line.substr(at + mark.size()), "[", "").c_str(), nullptr, 10);
    const auto& all = file.declarations;
    const auto found = std::find_if(all.rbegin(), all.rend(), [&](const Declaration& each) {
      return each.line <= number && number <= each.last_line && !each.is_listed;
    });
    if (found != all.rend()) blamed.insert(static_cast<std::size_t>(all.rend() - found) - 1);
  }
  return blamed;
}

}  // namespace handoff::regression
