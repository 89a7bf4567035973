#include "sys/platform.hpp"

#include <link.h>
#include <sched.h>
#include <sys/mman.h>

#include "sys/parallel.hpp"

namespace handoff::sys {

bool has_namespaces() { return true; }

bool can_observe() { return true; }

Descriptor unnamed_file() { return Descriptor(memfd_create("handoff", MFD_CLOEXEC)); }

// The kernel knows, even once an upgrade has replaced the file.
void remember_own_program(const char* /*started_as*/) {}

Path own_program() { return "/proc/self/exe"; }

std::vector<Path> own_libraries() {
  std::vector<Path> found;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* list) {
        if (info->dlpi_name[0] == '/' && info->dlpi_name != own_program())
          static_cast<std::vector<Path>*>(list)->emplace_back(info->dlpi_name);
        return 0;
      },
      &found);
  return found;
}

std::vector<unsigned> core_numbers() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return {0};
  std::vector<unsigned> numbers;
  for (unsigned each = 0; each < CPU_SETSIZE; ++each) {
    if (CPU_ISSET(each, &allowed)) numbers.push_back(each);
  }
  return numbers;
}

}  // namespace handoff::sys
