#include "git/capture.hpp"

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

std::string capture(const Store& store, Context context, const Strings& new_files) {
  if (!new_files.empty()) {
    context.input = null_terminated(new_files);
    store.run({"update-index", "--add", "--remove", "--replace", "-z", "--stdin"}, context);
  }
  return store.line({"write-tree"}, context);
}

}  // namespace handoff::git
