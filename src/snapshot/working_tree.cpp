#include "snapshot/working_tree.hpp"

#include <algorithm>

#include "core/paths.hpp"

namespace handoff::snapshot {
namespace {

/// Never part of anybody's work, even where nothing ignores it.
bool is_installed(const Dependency& dependency) {
  return has(Strings{".venv", "node_modules"}, file_name_of(dependency.path)) ||
         is_virtualenv(dependency.source);
}

}  // namespace

std::vector<Dependency> dependencies_among(const Strings& unversioned, const Path& root,
                                           const Strings& keep) {
  // The last three are made by an install or a build, and are often ignored.
  Strings patterns{"**/.venv",      "**/node_modules", "**/.env",
                   "**/*.egg-info", "**/_version.py",  "Cargo.lock"};
  append(patterns, keep);
  for (auto& pattern : patterns) pattern = lower_case(pattern);
  std::vector<Dependency> found;
  for (const auto& path : unversioned) {
    if (any_covers(patterns, lower_case(path)) || is_virtualenv(root / path))
      found.push_back({root / path, path});
  }
  // What lies inside an ignored folder is not listed by itself.
  for (const auto& path : keep) {
    const bool listed =
        std::ranges::any_of(found, [&](const auto& each) { return is_within(path, each.path); });
    if (!listed && any_covers(unversioned, path) && sys::path_exists(root / path)) {
      found.push_back({root / path, path});
    }
  }
  return found;
}

std::vector<Dependency> find_dependencies(const git::Repository& repository, const Strings& keep) {
  return dependencies_among(repository.unversioned(), repository.root(), keep);
}

TreeId working_tree(const git::Repository& repository, const Strings& keep) {
  return repository.capture_working_tree([&] {
    Strings left_out;
    for (const auto& dependency : find_dependencies(repository, keep)) {
      if (is_installed(dependency)) left_out.push_back(dependency.path);
    }
    return left_out;
  });
}

}  // namespace handoff::snapshot
