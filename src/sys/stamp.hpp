#pragma once

#include <sys/stat.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "sys/files.hpp"

/// Telling whether files have changed, without reading them.
namespace handoff::sys {

using FileTime = std::chrono::sys_time<std::chrono::nanoseconds>;

/// When the inode last changed. Unlike the time of modification, it cannot be set.
FileTime change_time(const struct stat& status);
/// The time that a change in `folder` would get now. A file system's clock may be coarse, or
/// remote.
FileTime clock_of(const Path& folder);
/// Differs after any change to the file. It is never 0.
std::uint64_t stamp_of(const struct stat& status);
mode_t creation_mask();

struct Stamp {
  std::uint64_t hash = 0;
  FileTime newest;  ///< the latest that any of it can have changed
};

/// Of a file, or all that is in a folder, or of its absence. It follows links, unless they lead
/// into `passed_over`, and leaves out what tools cache. Nothing if there is too much to go through.
std::optional<Stamp> stamp_tree(const Path& path, const std::vector<Path>& passed_over);
/// Of the programs in a folder of the PATH.
Stamp stamp_programs(const Path& folder);

}  // namespace handoff::sys
