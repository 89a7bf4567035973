#include "changes/notice.hpp"

#include "core/paths.hpp"

namespace handoff::changes {

std::string describe_changes(const git::Store& store, const std::string& from,
                             const std::string& to, const Strings& paths, std::size_t limit) {
  Strings files = git::paths_of(store.changes(from, to));
  std::erase_if(files, [&](const std::string& file) { return !any_covers(paths, file); });
  constexpr std::size_t most_files = 20;
  const std::size_t shown = std::min(files.size(), most_files);
  std::string text;
  for (std::size_t index = 0; index < shown; ++index) {
    const std::string patch =
        store.output({"diff-tree", "-r", "--patch", from, to, "--", ":(literal)" + files[index]});
    const std::size_t hunks = patch.find("\n@@");
    const std::size_t share = (limit - std::min(limit, text.size())) / (shown - index);
    text += files[index] +
            (hunks == std::string::npos ? " changed." : head(patch.substr(hunks), share)) + "\n";
  }
  if (files.size() > shown) text += "And " + counted(files.size() - shown, "other file") + ".\n";
  return trim(text);
}

}  // namespace handoff::changes
