#include "sys/write_guard.hpp"

#include <unistd.h>

#include <algorithm>

#include "sys/write_limit.hpp"

namespace handoff::sys {
namespace {

std::vector<Path> devices() {
  std::vector<Path> found{"/proc", "/dev/pts", "/dev/dri", "/dev/mqueue"};
  for (const auto& entry : entries_of("/dev")) {
    std::error_code gone;
    if (fs::is_character_file(fs::symlink_status(entry, gone))) found.push_back(entry);
  }
  return found;
}

/// A right to a folder holds for all below it. So where it has something precious, only the other
/// entries can be written, and no new one can be made.
std::vector<Path> harmless_parts(const Path& folder, const std::vector<Path>& precious) {
  constexpr std::size_t most_parts = 1000;
  const auto is_harmless = [&](const Path& place) {
    return std::ranges::none_of(precious, [&](const Path& each) {
      return is_inside(each, place) || (each.has_relative_path() && is_inside(place, each));
    });
  };
  if (is_harmless(folder)) return {folder};
  std::vector<Path> parts;
  for (const auto& entry : entries_of(folder)) {
    std::error_code gone;
    if (parts.size() < most_parts && !fs::is_symlink(entry, gone) && is_harmless(entry))
      parts.push_back(entry);
  }
  return parts;
}

}  // namespace

Sandbox guarded_sandbox(Environment env, const std::vector<Path>& precious) {
  Sandbox sandbox{.mounts = {{Mount::Kind::read_only, "/", "/"}}, .env = std::move(env)};
  if (!can_limit_writes()) return sandbox;
  std::vector<Path> real;
  for (const auto& each : precious) {
    if (each.is_absolute()) real.push_back(real_path(each));
  }
  for (const auto& device : devices()) sandbox.share(device, device);
  // Database servers put their sockets in the last three.
  for (const char* folder :
       {"/tmp", "/var/tmp", "/dev/shm", "/run/postgresql", "/run/mysqld", "/run/redis"}) {
    for (const auto& part : harmless_parts(real_path(folder), real)) sandbox.share(part, part);
  }
  return sandbox;
}

bool is_guarded(const Sandbox& sandbox) {
  return sandbox.isolation == Isolation::off && sandbox.shows_the_host();
}

std::optional<std::vector<Path>> writable_places(const Sandbox& sandbox) {
  if (!is_guarded(sandbox) || !can_limit_writes()) return std::nullopt;
  std::vector<Path> places;
  for (const auto& mount : sandbox.mounts) {
    if (mount.kind == Mount::Kind::writable) places.push_back(mount.source);
  }
  return places;
}

Path real_path(const Path& path) {
  constexpr int most_links = 40;
  std::error_code failure;
  Path real = path;
  // weakly_canonical stops at a link to nothing, through which a file can still be made.
  for (int links = 0; links < most_links; ++links) {
    if (Path known = fs::weakly_canonical(real, failure); !failure) real = std::move(known);
    const Path target = fs::read_symlink(real, failure);
    if (failure) break;
    real = real.parent_path() / target;
  }
  return real.has_filename() ? real : real.parent_path();
}

bool can_write(Path path) {
  while (!path_exists(path) && path.has_relative_path()) path = path.parent_path();
  return access(path.c_str(), W_OK) == 0;
}

}  // namespace handoff::sys
