#include "judge/places.hpp"

#include <algorithm>
#include <ranges>

#include "core/paths.hpp"

namespace handoff::judge {
namespace {

/// `path` from `folder`, or nothing if it is not within it.
std::optional<std::string> path_from(std::string_view folder, std::string_view path) {
  if (folder.ends_with('/')) folder.remove_suffix(1);
  if (!path.starts_with(folder) || (path.size() > folder.size() && path[folder.size()] != '/'))
    return std::nullopt;
  return path.size() <= folder.size() + 1 ? "." : std::string(path.substr(folder.size() + 1));
}

std::string path_below(const std::string& folder, const std::string& rest) {
  return rest == "." ? folder : folder + (folder.ends_with('/') ? "" : "/") + rest;
}

}  // namespace

bool is_bookkeeping(std::string_view path) {
  static const Strings signs{
      "/__pycache__", "/node_modules/.vite",    "/node_modules/.cache", "/.config/go/telemetry",
      "/.npm/_logs",  "/.npm/_update-notifier", "/.global-cache",       "/.package-cache"};
  return contains_any(path, signs);
}

Places::Places(const Layout& layout, const snapshot::Snapshot& snapshot)
    : layout_(&layout), files_(snapshot.files()), build_(snapshot.build()), io_(snapshot.io()) {
  if (layout.context.sandbox.isolation != sys::Isolation::off) return;
  for (std::string* folder : {&files_, &build_, &io_}) *folder = fs::weakly_canonical(*folder);
}

std::optional<std::string> Places::on_host(const std::string& path) const {
  const runners::RunContext& context = layout_->context;
  if (context.sandbox.isolation == sys::Isolation::off && !path_from(io_, path)) return path;
  if (const auto rest = path_from(context.build.inside.native(), path))
    return path_below(build_, *rest);
  // The user's objects are part of the history.
  if (path.starts_with(std::string(snapshot::our_folder) + "/objects-")) return std::nullopt;
  for (const auto& mount : std::views::reverse(context.sandbox.mounts)) {
    const auto rest = path_from(mount.target.native(), path);
    if (!rest) continue;
    if (mount.kind == sys::Mount::Kind::empty || mount.kind == sys::Mount::Kind::link) break;
    return path_below(mount.source, *rest);
  }
  return std::nullopt;
}

std::optional<Places::Found> Places::find(const std::string& path) const {
  const std::optional<std::string> host = on_host(path);
  if (!host || path_from(io_, *host)) return std::nullopt;
  if (const auto rest = path_from(build_, *host)) return Found{Input::Place::built, *rest};
  if (const auto rest = path_from(files_, *host)) return find_in_tree(*rest);
  if (is_bookkeeping(*host)) return std::nullopt;
  return Found{Input::Place::outside, *host};
}

std::optional<Places::Found> Places::find_in_tree(const std::string& path) const {
  if (is_bookkeeping("/" + path) && !layout_->context.has_path(path)) return std::nullopt;
  if (is_within(path, ".git")) {
    // A linter reads these to learn what git ignores, and they are the same in every snapshot.
    if (path == ".git" || is_within(path, ".git/info")) return std::nullopt;
    return Found{Input::Place::history, "."};
  }
  for (const auto& [source, place] : layout_->lent) {
    if (const auto rest = path_from(place, path))
      return Found{Input::Place::outside, path_below(source, *rest), path};
  }
  return Found{Input::Place::tree, path, path};
}

Path Places::on_disk(const Input& input) const {
  return path_below(input.place == Input::Place::built ? build_ : files_, input.path);
}

}  // namespace handoff::judge
