#include "git/capture.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "sys/scratch.hpp"

namespace handoff::git {
namespace {

/// Those of `files`, of `tree`, that git would write just as `folder` has them.
Strings written_alike(const Store& store, const ObjectId& tree, const std::vector<Entry>& files,
                      const Path& folder) {
  if (files.empty()) return {};
  const sys::ScratchFolder copy;
  const TemporaryIndex index(store);
  Strings paths = paths_of(files);
  store.run({"read-tree", tree}, {.index = index.path()});
  store.run({"checkout-index", "-z", "--stdin"},
            {.input = null_terminated(paths), .index = index.path(), .work_tree = copy.path()});
  std::erase_if(paths, [&](const std::string& path) {
    return sys::read_untrusted(copy.path() / path) != sys::read_untrusted(folder / path);
  });
  return paths;
}

}  // namespace

const Strings& debris_patterns() {
  static const Strings patterns{"__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/",
                                ".hypothesis/", "node_modules/",  ".coverage"};
  return patterns;
}

Strings untracked_files(const Store& store, const Context& context, const Strings& places) {
  constexpr std::size_t most_places = 200;  // git tries each of them on every path
  Strings args{"ls-files", "-z", "--others", "--exclude-standard"};
  for (const auto& pattern : debris_patterns()) args.push_back("--exclude=" + pattern);
  if (places.size() <= most_places) {
    for (const auto& place : places) args.push_back(":(literal)" + place);
  }
  Strings files = split(store.output(args, context), '\0');
  std::erase_if(files, [](const std::string& path) { return path.ends_with('/'); });
  return files;
}

void update_tracked(const Store& store, const Context& context) {
  store.run({"add", "--update"}, context);
}

void add_files(const Store& store, Context context, const Strings& new_files) {
  if (new_files.empty()) return;
  context.input = null_terminated(new_files);
  store.run({"update-index", "--add", "--remove", "--replace", "-z", "--stdin"}, context);
}

TreeId capture(const Store& store, const Context& context, const Strings& new_files) {
  add_files(store, context, new_files);
  return store.write_tree(context);
}

void mark_empty_folders(const Path& folder) {
  std::vector<Path> empty;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    if (entry->path().filename() == ".git") entry.disable_recursion_pending();
    if (sys::is_empty_folder(entry->path())) empty.push_back(entry->path());
  }
  for (const auto& each : empty) sys::write_file(each / empty_folder_mark, "");
}

Strings add_unconvertible(const Store& store, const Context& context, const Strings& new_files) {
  Context asking = context;
  asking.input = store.output({"ls-files", "-z"}, context) + null_terminated(new_files);
  const Strings answers =
      split(store.output({"check-attr", "-z", "--stdin", "working-tree-encoding"}, asking), '\0');
  Strings paths;
  for (std::size_t at = 0; at + 2 < answers.size();
       at += 3) {  // the path, the attribute, its value
    const std::string& path = answers[at];
    if (answers[at + 2] == "unset" || answers[at + 2] == "unspecified") continue;
    const auto bytes = sys::read_untrusted(context.work_tree / path);
    if (!bytes || store.try_run({"hash-object", "-w", "--", path}, context).ok()) continue;
    const Entry file = store.write_all({{"100644", "", path}}, {*bytes}).front();
    store.run({"update-index", "--add", "--cacheinfo", file.mode, file.id, path}, context);
    store.run({"update-index", "--assume-unchanged", "--", path}, context);
    paths.push_back(path);
  }
  return paths;
}

void make_capturable(const Path& folder) {
  fs::create_directories(folder);
  sys::restore_access(folder);
  std::vector<Path> special;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    const bool is_nested_repository =
        entry.path().filename() == ".git" && entry.path().parent_path() != folder;
    if (fs::is_other(entry.symlink_status()) || is_nested_repository)
      special.push_back(entry.path());
  }
  for (const auto& path : special) fs::remove_all(path);
}

TreeId as_on_disk(const Store& store, const TreeId& captured, const ObjectId& start,
                  const Path& folder) {
  if (std::ranges::none_of(*store.listing(captured), is_attributes_file, &Entry::path))
    return captured;
  // Both lists name the same paths, in one order.
  const std::vector<Entry> before = store.changes(captured, start);
  const std::vector<Entry> after = store.changes(start, captured);
  std::vector<Entry> old_files;
  std::vector<Entry> new_files;
  for (std::size_t at = 0; at < after.size(); ++at) {
    if (!after[at].mode.starts_with("100")) continue;
    new_files.push_back(after[at]);
    if (before.at(at).mode == after[at].mode) old_files.push_back(before[at]);
  }
  const Strings untouched = written_alike(store, start, old_files, folder);
  // A file that was stored with CRLF stays so, or each of its lines would be a change.
  Strings faithful = written_alike(store, captured, new_files, folder);
  const Strings old_contents = store.read_all(old_files);
  for (std::size_t at = 0; at < old_files.size(); ++at) {
    if (contains(old_contents[at], "\r\n")) std::erase(faithful, old_files[at].path);
  }
  const auto lists = [](const Strings& sorted, const Entry& file) {
    return std::ranges::binary_search(sorted, file.path);
  };
  std::erase_if(old_files, [&](const Entry& file) { return !lists(untouched, file); });
  std::erase_if(new_files,
                [&](const Entry& file) { return lists(untouched, file) || lists(faithful, file); });
  Strings contents;
  for (const auto& file : new_files)
    contents.push_back(sys::read_untrusted(folder / file.path).value_or(""));
  for (auto& file : store.write_all(new_files, contents)) old_files.push_back(std::move(file));
  return store.edit(captured, old_files);
}

IndexContent read_index(const Store& store, const Context& context) {
  const std::string text = store.output({"ls-files", "-z", "-v", "--stage"}, context);
  IndexContent content;
  content.files.reserve(static_cast<std::size_t>(std::ranges::count(text, '\0')));
  for (std::string_view rest = text; !rest.empty();) {  // "tag mode id stage<tab>path"
    const std::string tag = take_field(rest, ' ');
    Entry file{.mode = take_field(rest, ' '), .id = take_field(rest, ' ')};
    take_field(rest, '\t');
    file.path = take_field(rest, '\0');
    if (tag != "H") (tag == "h" ? content.assumed : content.skipped).push_back(file.path);
    content.files.push_back(std::move(file));
  }
  return content;
}

}  // namespace handoff::git
