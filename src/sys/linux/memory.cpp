#include <algorithm>
#include <cstdlib>

#include "sys/files.hpp"
#include "sys/memory_guard.hpp"

namespace handoff::sys {
namespace {

std::uint64_t number_after(const std::string& text, const std::string& name) {
  const std::size_t at = ("\n" + text).find("\n" + name);
  return at == std::string::npos ? 0 : std::strtoull(text.c_str() + at + name.size(), nullptr, 10);
}

/// The folders of our control group and of those above it that limit memory, as a container's does.
std::vector<Path> limiting_groups() {
  const std::string groups = "\n" + read_untrusted("/proc/self/cgroup").value_or("");
  const std::size_t at = groups.find("\n0::/");
  std::vector<Path> found;
  if (at == std::string::npos) return found;
  const std::string own = groups.substr(at + 4, groups.find('\n', at + 1) - at - 4);
  for (Path folder = "/sys/fs/cgroup" + own; folder != "/sys/fs"; folder = folder.parent_path()) {
    if (number_after(read_untrusted(folder / "memory.max").value_or(""), "") > 0)
      found.push_back(folder);
  }
  return found;
}

}  // namespace

MemoryState machine_memory() {
  constexpr std::uint64_t kilobyte = 1024;
  static const std::vector<Path> groups = limiting_groups();
  const std::string machine = read_untrusted("/proc/meminfo").value_or("");
  MemoryState state{
      number_after(machine, "MemTotal:") * kilobyte,
      (number_after(machine, "MemAvailable:") + number_after(machine, "SwapFree:")) * kilobyte};
  for (const auto& group : groups) {
    const std::uint64_t limit = number_after(read_untrusted(group / "memory.max").value_or(""), "");
    const std::uint64_t used =
        number_after(read_untrusted(group / "memory.stat").value_or(""), "anon ");
    state.total = std::min(state.total, limit);
    state.free = std::min(state.free, limit - std::min(used, limit));
  }
  return state;
}

}  // namespace handoff::sys
