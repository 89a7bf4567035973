#include "git/real_content.hpp"

#include <algorithm>

#include "core/paths.hpp"

namespace handoff::git {
namespace {

constexpr std::string_view pointer_start = "version https://git-lfs.github.com/spec/v1";

/// Replaces submodules, then those inside them. Returns the files of the result.
Listing fill_submodules(const Store& store, RealContent& content) {
  while (true) {
    Listing files = store.listing(content.tree);
    std::vector<Entry> changes;
    content.absent_submodules.clear();
    for (const auto& entry : *files) {
      if (entry.mode != submodule_mode) continue;
      if (store.find_commit(entry.id)) {
        graft(store, entry, CommitId(entry.id), changes);
      } else {
        content.absent_submodules.push_back(entry);
      }
    }
    if (changes.empty()) return files;
    content.tree = store.edit(content.tree, changes);
  }
}

/// The object id in an LFS pointer, or "" if `text` is not one.
std::string pointed_to(const std::string& text) {
  constexpr std::string_view key = "\noid sha256:";
  constexpr std::size_t digits = 64;
  const std::size_t at = text.find(key);
  if (!text.starts_with(pointer_start) || at == std::string::npos) return "";
  const std::string id = text.substr(at + key.size(), digits);
  return id.size() == digits && id.find_first_not_of("0123456789abcdef") == std::string::npos ? id
                                                                                              : "";
}

void fill_lfs_files(const Store& store, const std::vector<Entry>& files,
                    const std::vector<Path>& git_folders, RealContent& content) {
  const bool uses_lfs = std::ranges::any_of(files, [&](const Entry& entry) {
    return is_attributes_file(entry.path) &&
           contains(store.read(content.tree, entry.path).value_or(""), "filter=lfs");
  });
  if (!uses_lfs) return;

  const Strings matches = split(store
                                    .try_run({"grep", "-l", "-z", "--no-color", "-F", "-e",
                                              std::string(pointer_start), content.tree})
                                    .out,
                                '\0');
  std::vector<Entry> changes;
  for (const auto& entry : files) {
    if (!has(matches, content.tree.str() + ":" + entry.path)) continue;
    const std::string id = pointed_to(store.read(content.tree, entry.path).value_or(""));
    if (id.empty()) continue;
    const Path object = Path("lfs/objects") / id.substr(0, 2) / id.substr(2, 2) / id;
    const auto holder = std::ranges::find_if(
        git_folders, [&](const Path& folder) { return sys::is_file(folder / object); });
    if (holder == git_folders.end()) {
      content.absent_lfs_files.push_back(entry.path);
    } else {
      changes.push_back({entry.mode,
                         store.line({"hash-object", "-w", "--no-filters", *holder / object}),
                         entry.path});
    }
  }
  content.tree = store.edit(content.tree, changes);
}

}  // namespace

std::string RealContent::gaps() const {
  Strings parts;
  if (!absent_submodules.empty()) {
    parts.push_back("the submodule " + head(join(paths_of(absent_submodules), ", "), 300) +
                    " is not fetched (git submodule update --init --recursive)");
  }
  if (!absent_lfs_files.empty()) {
    parts.push_back("the LFS content of " + head(join(absent_lfs_files, ", "), 300) +
                    " is not fetched (git lfs fetch --all)");
  }
  return join(parts, ", and ");
}

void graft(const Store& store, const Entry& submodule, const ObjectId& tree,
           std::vector<Entry>& changes) {
  changes.push_back({std::string(absent_mode), submodule.id, submodule.path});
  for (const auto& file : store.list(tree)) {
    changes.push_back({file.mode, file.id, join_path(submodule.path, file.path)});
  }
}

RealContent with_real_content(const Store& store, const TreeId& tree,
                              const std::vector<Path>& git_folders) {
  RealContent content{.tree = tree};
  const Listing files = fill_submodules(store, content);
  fill_lfs_files(store, *files, git_folders, content);
  return content;
}

}  // namespace handoff::git
