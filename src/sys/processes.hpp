#pragma once

#include <sys/types.h>

#include <cstdint>
#include <vector>

namespace handoff::sys {

struct RunningProcess {
  pid_t pid = 0;
  pid_t parent = 0;
  std::uint64_t resident_bytes = 0;
};

/// Of the whole machine. It may be called after fork().
std::vector<RunningProcess> all_processes();

/// Those of `all` that descend from `ancestors`, and the ancestors themselves.
std::vector<RunningProcess> with_descendants(std::vector<RunningProcess> ancestors,
                                             const std::vector<RunningProcess>& all);

}  // namespace handoff::sys
