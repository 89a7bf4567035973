#pragma once

#include <vector>

#include "sys/files.hpp"

namespace handoff::sys {

/// Whether a command's writes can be limited without a sandbox. On Linux that takes Landlock.
bool can_limit_writes();

/// From now on, this process and its descendants can write only to these files, and below these
/// folders. Those that do not exist are left out. False if the limit could not be set.
[[nodiscard]] bool limit_writes(const std::vector<Path>& writable) noexcept;

}  // namespace handoff::sys
