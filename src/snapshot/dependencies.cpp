#include "snapshot/dependencies.hpp"

#include "core/paths.hpp"

namespace handoff::snapshot {
namespace {

using Kind = sys::Mount::Kind;

bool has_link_above(const Path& folder, const std::string& path) {
  for (std::string parent = parent_of(path); parent != "."; parent = parent_of(parent)) {
    const auto status = fs::symlink_status(folder / parent);
    if (fs::exists(status) && !fs::is_directory(status)) return true;
  }
  return false;
}

/// Vite and others write into node_modules itself. Where those writes cannot be dropped, the tree
/// gets a folder of links to the packages. A workspace's link is copied, so it leads into the tree.
void link_packages(const Path& source, const Path& shown_at, const Path& place) {
  fs::create_directory(place);
  for (const auto& entry : fs::directory_iterator(source)) {
    const std::string name = entry.path().filename();
    if (entry.is_symlink()) {
      fs::copy_symlink(entry, place / name);
    } else if (name.starts_with('@') && entry.is_directory()) {
      link_packages(entry, shown_at / name, place / name);
    } else if (!name.starts_with(".vite") && name != ".cache") {
      fs::create_symlink(shown_at / name, place / name);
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
