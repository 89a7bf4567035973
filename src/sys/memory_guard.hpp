#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>

namespace handoff::sys {

/// In bytes.
struct MemoryState {
  std::uint64_t total = 0;
  std::uint64_t free = 0;
  std::uint64_t cap = 0;  ///< that the user has set for one process; 0 if there is none

  /// How much a process may hold. Unless the user has said, that is any amount that fits.
  [[nodiscard]] std::uint64_t allowed() const;
};

/// Of the machine, or of the container that this process is in. It has no cap.
MemoryState machine_memory();

/// Kills the largest process below `ancestor` if it holds more than is allowed, so that the kernel
/// does not choose among all the user's. Returns a line that says so, or else "".
///
/// A limit on address space would not do: Go, Java, V8 and the sanitizers reserve far more than
/// they use.
std::string kill_runaway(pid_t ancestor);

}  // namespace handoff::sys
