#include "sys/stamp.hpp"

#include <fcntl.h>
#include <unistd.h>

// Its own names are older than those of POSIX.
#ifdef __APPLE__
#define st_atim st_atimespec
#define st_ctim st_ctimespec
#define st_mtim st_mtimespec
#endif

namespace handoff::sys {
namespace {

std::uint64_t mix(std::uint64_t hash, std::uint64_t more) {
  hash = (hash ^ more) * 0x9E3779B97F4A7C15U;
  return hash ^ (hash >> 29U);
}

FileTime as_file_time(const timespec& time) {
  return FileTime(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
}

// It can only be read by setting it, so that is done before there are threads to notice.
const mode_t inherited_mask = [] {
  const mode_t mask = umask(0);
  umask(mask);
  return mask;
}();

}  // namespace

FileTime access_time(const struct stat& status) { return as_file_time(status.st_atim); }

FileTime modification_time(const struct stat& status) { return as_file_time(status.st_mtim); }

FileTime change_time(const struct stat& status) { return as_file_time(status.st_ctim); }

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

mode_t creation_mask() { return inherited_mask; }

}  // namespace handoff::sys
