#include "sys/memory_guard.hpp"

#include <algorithm>
#include <csignal>
#include <limits>

#include "sys/environment.hpp"
#include "sys/processes.hpp"

namespace handoff::sys {
namespace {

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();
constexpr unsigned megabyte_bits = 20;

}  // namespace

std::uint64_t MemoryState::allowed() const {
  const std::uint64_t by_need = free < total / 20 ? total / 8 : unlimited;
  return cap == 0 ? by_need : std::min(cap, by_need);
}

std::string kill_runaway(pid_t ancestor) {
  MemoryState memory = machine_memory();
  memory.cap = std::uint64_t{number_variable("HANDOFF_TEST_MEMORY_MB").value_or(0)}
               << megabyte_bits;
  const std::uint64_t allowed = memory.allowed();
  if (allowed == unlimited) return "";
  const std::vector<RunningProcess> below = with_descendants({{ancestor}}, all_processes());
  const RunningProcess largest = std::ranges::max(below, {}, &RunningProcess::resident_bytes);
  if (largest.resident_bytes <= allowed || kill(largest.pid, SIGKILL) != 0) return "";
  return "\nhandoff: a test process held " +
         std::to_string(largest.resident_bytes >> megabyte_bits) +
         " MB of memory, which is too much, and was killed.\n";
}

}  // namespace handoff::sys
