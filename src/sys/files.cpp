#include "sys/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <thread>

#include "sys/signals.hpp"

namespace handoff::sys {
namespace {

std::string read_all(const Descriptor& file) {
  std::string content;
  while (file.read_some(content)) {
  }
  return content;
}

}  // namespace

std::string read_file(const Path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw_errno("cannot read " + path.string());
  return read_all(file);
}

Descriptor open_untrusted(const Path& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return file;
}

std::optional<std::string> read_untrusted(const Path& path) {
  const Descriptor file = open_untrusted(path);
  if (!file) return std::nullopt;
  return read_all(file);
}

void write_file(const Path& path, std::string_view content, bool executable) {
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  std::string partial = (path.parent_path() / ".partial-XXXXXX").string();
  const Descriptor file(mkostemp(partial.data(), O_CLOEXEC));
  if (!file) throw_errno("cannot write " + path.string());
  if (!file.write_all(content) || fchmod(file.get(), executable ? 0755 : 0644) != 0 ||
      rename(partial.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    unlink(partial.c_str());
    errno = cause;
    throw_errno("cannot write " + path.string());
  }
}

bool path_exists(const Path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

bool is_file(const Path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_folder(const Path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_empty_folder(const Path& path) {
  std::error_code ignored;
  return fs::is_directory(fs::symlink_status(path, ignored)) && fs::is_empty(path, ignored);
}

bool is_inside(const Path& path, const Path& folder) {
  const Path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

bool is_vacant(const Path& path) {
  return !path_exists(path) || (is_folder(path) && fs::is_empty(path));
}

// libc++'s fs::space takes a full disk for one of unknown size.
std::uintmax_t free_bytes(const Path& path) {
  struct statvfs disk{};
  if (statvfs(path.c_str(), &disk) != 0) throw_errno("cannot measure " + path.string());
  return std::uintmax_t{disk.f_bavail} * disk.f_frsize;
}

std::vector<Path> entries_of(const Path& folder) {
  std::vector<Path> found;
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure))
    found.push_back(entry->path());
  return found;
}

Path unused_path(const std::string& stem) {
  Path path = stem;
  for (int number = 2; path_exists(path); ++number) path = stem + "-" + std::to_string(number);
  return path;
}

void restore_access(const Path& folder) {
  std::error_code ignored;
  fs::permissions(folder, fs::perms::owner_all, fs::perm_options::add, ignored);
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const fs::file_type type = entry.symlink_status(ignored).type();
    if (type == fs::file_type::directory) restore_access(entry.path());
    if (type == fs::file_type::regular) {
      fs::permissions(entry.path(), fs::perms::owner_read, fs::perm_options::add, ignored);
    }
  }
}

void remove_tree(const Path& path) {
  std::error_code failure;
  fs::remove_all(path, failure);
  if (!failure) return;
  restore_access(path);
  fs::remove_all(path);
}

void recreate_folder(const Path& path) {
  remove_tree(path);
  fs::create_directories(path);
}

FileLock FileLock::wait_for(const Path& path) {
  // Polling, unlike a blocking flock, lets Ctrl-C through on every thread.
  while (true) {
    if (auto lock = try_to_take(path)) return std::move(*lock);
    throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

std::optional<FileLock> FileLock::try_to_take(const Path& path) {
  fs::create_directories(path.parent_path());
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644));
  if (!file) throw_errno("cannot open " + path.string());
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return FileLock(std::move(file));
  if (errno != EWOULDBLOCK) throw_errno("cannot lock " + path.string());
  return std::nullopt;
}

}  // namespace handoff::sys
