#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sys/descriptor.hpp"

namespace handoff {

namespace fs = std::filesystem;
using Path = fs::path;

}  // namespace handoff

namespace handoff::sys {

std::string read_file(const Path& path);
/// Opens a file that untrusted code wrote: never through a link, and never a pipe or a device.
Descriptor open_untrusted(const Path& path);
std::optional<std::string> read_untrusted(const Path& path);
/// Replaces `path` at once, so that a reader or a crash never meets half of it.
void write_file(const Path& path, std::string_view content, bool executable = false);

/// These answer false, rather than throw, for a path that cannot be examined.
bool path_exists(const Path& path);
bool is_file(const Path& path);
bool is_folder(const Path& path);
/// A link to one is not.
bool is_empty_folder(const Path& path);
bool is_inside(const Path& path, const Path& folder);
/// Absent, or an empty folder: nothing there can be lost.
bool is_vacant(const Path& path);
/// What can still be written to the disk of `path`.
std::uintmax_t free_bytes(const Path& path);
/// None if it cannot be read. It never throws, since other processes may be adding and removing.
std::vector<Path> entries_of(const Path& folder);

/// `stem`, or if that exists, the first of `stem`-2, `stem`-3... that does not.
Path unused_path(const std::string& stem);

/// Gives the owner access to all below `folder`, whatever a test or an agent did to the modes.
void restore_access(const Path& folder);
void remove_tree(const Path& path);
void recreate_folder(const Path& path);

/// An exclusive advisory lock, which the system releases even if the process is killed.
class FileLock {
 public:
  static FileLock wait_for(const Path& path);
  static std::optional<FileLock> try_to_take(const Path& path);

 private:
  explicit FileLock(Descriptor file) : file_(std::move(file)) {}
  Descriptor file_;
};

}  // namespace handoff::sys
