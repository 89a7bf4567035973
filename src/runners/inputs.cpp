#include "runners/inputs.hpp"

#include <algorithm>

#include "core/paths.hpp"

namespace handoff::runners {

const Strings& version_manager_files() {
  static const Strings names{".python-version", ".node-version", ".nvmrc",    ".go-version",
                             ".tool-versions",  "mise.toml",     ".mise.toml"};
  return names;
}

Strings above_the_tree(const RunContext& context, const Strings& names) {
  Strings paths;
  for (Path folder = context.tree.inside; folder.has_relative_path();) {
    folder = folder.parent_path();
    for (const auto& name : names) paths.push_back(folder / name);
  }
  return paths;
}

Path home_of(const RunContext& context, const std::string& variable, const Path& usual) {
  const std::string chosen = sys::variable(variable, context.sandbox.env);
  return chosen.empty() ? Path(sys::variable("HOME")) / usual : Path(chosen);
}

bool points_outside(const RunContext& context, const Strings& manifests) {
  return std::ranges::any_of(context.files, [&](const std::string& file) {
    if (!has(manifests, file_name_of(file))) return false;
    std::string text = sys::read_untrusted(context.tree.host / file).value_or("");
    std::ranges::replace_if(
        text, [](char letter) { return contains("\"'=>\t\r\n", {&letter, 1}); }, ' ');
    return std::ranges::any_of(split(text, ' '), [&](const std::string& word) {
      if (word.starts_with('/')) return normalize_path(word) != "/" && sys::is_folder(word);
      return contains(word, "..") && leaves_tree(normalize_path(parent_of(file) + "/" + word));
    });
  });
}

}  // namespace handoff::runners
