#include "snapshot/dependencies.hpp"

#include <deque>

#include "core/paths.hpp"
#include "sys/write_guard.hpp"

namespace handoff::snapshot {
namespace {

using Kind = sys::Mount::Kind;

/// Vite and others write into node_modules itself, and tests clean up there. Where those writes
/// cannot be dropped, the tree gets folders of its own, with links to the files, and empty caches.
/// Past some number of entries, the deeper folders are links too. A workspace's link is copied, so
/// it leads into the tree.
void link_packages(const Path& source, const Path& shown_at, const Path& place) {
  constexpr std::size_t most_entries = 1000;
  std::size_t entries = 0;
  for (std::deque<Path> folders{Path()}; !folders.empty(); folders.pop_front()) {
    const Path folder = folders.front();
    const std::string name = folder.filename();
    const bool is_on_top = !folder.has_parent_path();
    if (entries > most_entries &&
        !(is_on_top && (name.starts_with('@') || name.starts_with('.')))) {
      fs::create_symlink(shown_at / folder, place / folder);
      continue;
    }
    fs::create_directory(place / folder);
    if (is_on_top && (name.starts_with(".vite") || name == ".cache")) continue;
    for (const auto& entry : sys::entries_of(source / folder)) {
      const Path path = folder / entry.filename();
      ++entries;
      if (fs::is_symlink(entry)) {
        fs::copy_symlink(entry, place / path);
      } else if (sys::is_folder(entry)) {
        folders.push_back(path);
      } else {
        fs::create_symlink(shown_at / path, place / path);
      }
    }
  }
}

/// `uv run` and `pnpm run` take a fresh copy of the project for a reason to install again. That
/// fails with no network, and through a link it points the user's own environment at the copy.
void keep_as_installed(const Dependency& dependency, sys::Environment& env) {
  if (is_virtualenv(dependency.source)) env.try_emplace("UV_NO_SYNC", "1");
  if (file_name_of(dependency.path) == "node_modules")
    env.try_emplace("pnpm_config_verify_deps_before_run", "false");
}

}  // namespace

bool has_link_above(const Path& folder, const std::string& path) {
  for (std::string parent = parent_of(path); parent != "."; parent = parent_of(parent)) {
    const auto status = fs::symlink_status(folder / parent);
    if (fs::exists(status) && !fs::is_directory(status)) return true;
  }
  return false;
}

bool is_virtualenv(const Path& folder) { return sys::is_file(folder / "pyvenv.cfg"); }

Strings supply_dependencies(const View& view, const Path& folder, sys::Sandbox& sandbox) {
  Strings made;
  for (const auto& [source, path] : view.dependencies) {
    if (has_link_above(folder, path)) continue;
    const Path place = folder / path;
    fs::create_directories(place.parent_path());
    // A warm worker's mount would go with the folder that it lies on.
    const bool is_mount_point = sys::is_empty_folder(place) &&
                                sandbox.isolation == sys::Isolation::bubblewrap &&
                                sys::is_folder(source);
    if (!is_mount_point) sys::remove_tree(place);
    if (sys::is_file(source)) {
      fs::copy_file(source, place);
      fs::last_write_time(place, fs::last_write_time(source));
    } else if (sys::is_guarded(sandbox)) {
      // The place is left for a PrivateCopy, which lasts only as long as a trial.
    } else if (file_name_of(path) == "node_modules" && sys::is_folder(source) &&
               (sandbox.isolation != sys::Isolation::bubblewrap || !sys::can_overlay(source))) {
      link_packages(
          source,
          sandbox.share(source, Path(our_folder) / "kept" / view.path.relative_path() / path,
                        Kind::read_only),
          place);
    } else if (sandbox.isolation == sys::Isolation::off) {
      fs::create_symlink(source, place);
    } else if (sys::is_folder(source)) {
      fs::create_directory(place);
      sandbox.share(source, view.path / path, Kind::disposable);
    }
    keep_as_installed({source, path}, sandbox.env);
    made.push_back(path);
  }
  return made;
}

}  // namespace handoff::snapshot
