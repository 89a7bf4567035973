#include "sys/stamp.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <set>
#include <string_view>

namespace handoff::sys {
namespace {

constexpr std::size_t most_entries = 1'000'000;

std::uint64_t mix(std::uint64_t hash, std::uint64_t more) {
  hash = (hash ^ more) * 0x9E3779B97F4A7C15U;
  return hash ^ (hash >> 29U);
}

std::uint64_t hash_of(std::string_view text) { return std::hash<std::string_view>()(text); }

/// These come and go as the packages are used.
bool is_cache(const Path& folder, std::string_view name) {
  return name == "__pycache__" ||
         ((name == ".cache" || name.starts_with(".vite")) && folder.filename() == "node_modules");
}

/// Its entries, less `.` and `..`.
std::vector<std::string> names_in(const Descriptor& folder) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(
      fdopendir(fcntl(folder.get(), F_DUPFD_CLOEXEC, 0)), closedir);
  while (const dirent* entry = stream ? readdir(stream.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

void note_time(Stamp& stamp, const struct stat& status) {
  // Some file systems count in whole seconds, or in twos.
  const std::chrono::seconds slack(status.st_ctim.tv_nsec == 0 ? 2 : 0);
  stamp.newest = std::max(stamp.newest, change_time(status) + slack);
}

class Walk {
 public:
  Walk(Path root, const std::vector<Path>& passed_over)
      : root_(std::move(root)), passed_over_(&passed_over) {}

  std::optional<Stamp> stamp() {
    stamp_.hash = visit(AT_FDCWD, {}, root_);
    return entries_ > most_entries ? std::nullopt : std::optional(stamp_);
  }

 private:
  std::uint64_t visit(int parent, const Path& parent_path, const std::string& name) {
    struct stat status{};
    if (++entries_ > most_entries ||
        fstatat(parent, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0)
      return 0;
    // A device's times move as it is used.
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode) && !S_ISLNK(status.st_mode)) {
      entries_ = most_entries + 1;
      return 0;
    }
    note_time(stamp_, status);
    if (S_ISREG(status.st_mode)) return stamp_of(status);
    if (S_ISLNK(status.st_mode)) return mix(stamp_of(status), follow(parent_path / name));

    const Descriptor folder(openat(parent, name.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    const Path path = parent_path / name;
    std::uint64_t sum = status.st_mode;  // a sum, since entries come in any order
    for (const auto& each : names_in(folder)) {
      if (!is_cache(path, each)) sum += mix(hash_of(each), visit(folder.get(), path, each));
    }
    return sum;
  }

  std::uint64_t follow(const Path& link) {
    std::error_code broken;
    const Path target = fs::canonical(link, broken);
    if (broken) return 0;
    const auto holds = [&](const Path& folder) { return is_inside(target, folder); };
    const bool is_covered =
        link != root_ && (holds(root_) || std::ranges::any_of(*passed_over_, holds));
    if (link == root_) root_ = target;
    return mix(hash_of(target.native()),
               is_covered || !followed_.insert(target).second ? 0 : visit(AT_FDCWD, {}, target));
  }

  Path root_;
  const std::vector<Path>* passed_over_;
  std::set<Path> followed_;
  std::size_t entries_ = 0;
  Stamp stamp_;
};

}  // namespace

FileTime change_time(const struct stat& status) {
  return FileTime(std::chrono::seconds(status.st_ctim.tv_sec) +
                  std::chrono::nanoseconds(status.st_ctim.tv_nsec));
}

FileTime clock_of(const Path& folder) {
  const Descriptor file(
      open((folder / ".handoff-clock").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || futimens(file.get(), nullptr) != 0 ||
      fstat(file.get(), &status) != 0)
    throw_errno("cannot write to " + folder.string());
  return change_time(status);
}

std::uint64_t stamp_of(const struct stat& status) {
  const auto changed = static_cast<std::uint64_t>(change_time(status).time_since_epoch().count());
  return mix(mix(mix(status.st_mode, status.st_ino), static_cast<std::uint64_t>(status.st_size)),
             changed) |
         1U;
}

mode_t creation_mask() {
  // umask(2) can only be read by setting it, which other threads would notice.
  static const mode_t mask = [] {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "Umask:") {
    }
    mode_t found = 022;
    if (status) status >> std::oct >> found;
    return found;
  }();
  return mask;
}

std::optional<Stamp> stamp_tree(const Path& path, const std::vector<Path>& passed_over) {
  return Walk(path, passed_over).stamp();
}

Stamp stamp_programs(const Path& folder) {
  // A folder with more is a package manager's, which replaces files and does not edit them.
  constexpr std::size_t most_programs = 300;
  const Descriptor opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const std::vector<std::string> names = names_in(opened);
  Stamp stamp;
  for (const auto& name : names.size() > most_programs ? std::vector<std::string>{"."} : names) {
    struct stat status{};
    if (fstatat(opened.get(), name.c_str(), &status, 0) != 0 ||
        (name != "." && (!S_ISREG(status.st_mode) || (status.st_mode & 0111U) == 0)))
      continue;
    note_time(stamp, status);
    stamp.hash += mix(hash_of(name), stamp_of(status));
  }
  return stamp;
}

}  // namespace handoff::sys
