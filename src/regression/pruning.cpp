#include "regression/pruning.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/paths.hpp"
#include "core/text.hpp"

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
    const Declaration* parent = each.parent ? &all[*each.parent] : nullptr;
    // A class whose set-up is stale is so itself, and for its subclasses.
    const Declaration& named = each.is_setup && parent != nullptr ? *parent : each;
    const bool goes_with_parent =
        parent != nullptr && stale.contains(*each.parent) && each.kind != Declaration::Kind::import;
    if (named.is_setup || named.is_titled || named.name.empty() || goes_with_parent) continue;
    // An import or a member is a name in its own file only.
    (named.kind == Declaration::Kind::import || named.parent ? file.gone : shared)
        .insert(named.name);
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

std::map<std::size_t, std::string> blamed_by(const std::string& message,
                                             const syntax::SourceText& file) {
  std::map<std::size_t, std::string> blamed;
  const std::string mark = file_name_of(file.path) + ":";
  const Strings lines = split(message, '\n');
  std::string heading;  // Rust says what is wrong first, and then where
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string& line = lines[index];
    if (line.starts_with("warning") || line.starts_with("error")) heading = line;
    const std::size_t at = line.find(mark);
    if (heading.starts_with("warning") || at == std::string::npos ||
        (at > 0 && !contains(" /\t", line.substr(at - 1, 1))))
      continue;
    // Java's is "Name.java:[12,5]", and its next line has the symbol.
    const long number =
        std::strtol(replace_all(line.substr(at + mark.size()), "[", "").c_str(), nullptr, 10);
    const std::string next =
        index + 1 < lines.size() && contains(lines[index + 1], "symbol:") ? lines[index + 1] : "";
    const auto& all = file.declarations;
    const auto found = std::find_if(all.rbegin(), all.rend(), [&](const Declaration& each) {
      return each.line <= number && number <= each.last_line && !each.is_listed;
    });
    if (found != all.rend())
      blamed[static_cast<std::size_t>(all.rend() - found) - 1] +=
          heading + "\n" + line.substr(at + mark.size()) + "\n" + next + "\n";
  }
  return blamed;
}

}  // namespace handoff::regression
