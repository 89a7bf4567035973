#include "sys/processes.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <string>

#include "sys/descriptor.hpp"

namespace handoff::sys {
namespace {

/// The field of this number in proc(5). `stat` is "pid (name) state ...", with anything in the
/// name.
long stat_field(const std::string& stat, int number) {
  std::size_t at = stat.rfind(')');
  for (int field = 2; field < number && at != std::string::npos; ++field)
    at = stat.find(' ', at + 1);
  return at == std::string::npos ? 0 : std::strtol(stat.c_str() + at, nullptr, 10);
}

}  // namespace

std::vector<RunningProcess> all_processes() {
  constexpr int parent_field = 4;
  constexpr int resident_field = 24;
  std::vector<RunningProcess> found;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir("/proc"), closedir);
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
    const auto pid = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
    if (pid <= 0) continue;
    const Descriptor file(
        open(("/proc/" + std::to_string(pid) + "/stat").c_str(), O_RDONLY | O_CLOEXEC));
    std::string stat;
    if (!file || !file.read_some(stat)) continue;
    found.push_back({pid, static_cast<pid_t>(stat_field(stat, parent_field)),
                     static_cast<std::uint64_t>(stat_field(stat, resident_field) * getpagesize())});
  }
  return found;
}

}  // namespace handoff::sys
