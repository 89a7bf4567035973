#pragma once

#include <sys/stat.h>

#include <chrono>
#include <cstdint>

#include "sys/files.hpp"

/// Telling whether files have changed, without reading them.
namespace handoff::sys {

using FileTime = std::chrono::sys_time<std::chrono::nanoseconds>;

FileTime access_time(const struct stat& status);
FileTime modification_time(const struct stat& status);
/// When the inode last changed. Unlike the time of modification, it cannot be set.
FileTime change_time(const struct stat& status);
/// The time that a change in `folder` would get now. A file system's clock may be coarse, or
/// remote.
FileTime clock_of(const Path& folder);
/// Differs after any change to the file. It is never 0.
std::uint64_t stamp_of(const struct stat& status);
mode_t creation_mask();

}  // namespace handoff::sys
