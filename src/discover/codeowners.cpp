#include "discover/codeowners.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "sys/encoding.hpp"

namespace handoff::discover {
namespace {

/// The words before a comment. A backslash keeps a space in a path.
Strings words_of(const std::string& line) {
  Strings words = split(replace_all(replace_all(line, "\\ ", "\x01"), "\t", " "), ' ');
  words.erase(std::ranges::find_if(words, [](const auto& word) { return word.starts_with('#'); }),
              words.end());
  for (auto& word : words) word = replace_all(replace_all(word, "\x01", " "), "\\#", "#");
  return words;
}

/// "@acme/storage" and "ann@acme.org" are "ann-storage".
std::string name_for(Strings owners) {
  for (auto& owner : owners) {
    owner = lower_case(owner.starts_with('@') ? file_name_of(owner.substr(1))
                                              : owner.substr(0, owner.find('@')));
  }
  std::ranges::sort(owners);
  return join(distinct(owners), "-");
}

}  // namespace

const Strings& CodeOwners::places() {
  static const Strings paths{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS",
                             ".gitlab/CODEOWNERS"};
  return paths;
}

CodeOwners::CodeOwners(std::string_view text) {
  std::string section_owner;
  for (const auto& written : split(sys::decode_text(text).value_or(""), '\n')) {
    const std::string line = trim(written);
    if (line.starts_with('[') || line.starts_with("^[")) {
      section_owner = name_for(words_of(line.substr(line.rfind(']') + 1)));
      continue;
    }
    const Strings words = words_of(line);
    if (words.empty()) continue;
    // A pattern with no slash but at its end matches at any depth.
    const std::string& pattern = words.front();
    const bool anchored = contains(pattern.substr(0, pattern.size() - 1), "/") || pattern == "/";
    rules_.push_back(
        {normalize_path((anchored ? "./" : "**/") + pattern),
         words.size() > 1 ? name_for({words.begin() + 1, words.end()}) : section_owner});
  }
}

std::string CodeOwners::owner_of(const std::string& path) const {
  const auto rule = std::find_if(rules_.rbegin(), rules_.rend(), [&](const Rule& each) {
    const bool direct_only = each.pattern.ends_with("/*") && each.pattern != "**/*";
    return covers(each.pattern, path) && !(direct_only && covers(each.pattern, parent_of(path)));
  });
  return rule == rules_.rend() ? "" : rule->owner;
}

}  // namespace handoff::discover
