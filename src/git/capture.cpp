#include "git/capture.hpp"

#include <algorithm>

namespace handoff::git {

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
