#include "sys/platform.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <numeric>
#include <thread>

#include "sys/environment.hpp"
#include "sys/error.hpp"
#include "sys/memory_guard.hpp"
#include "sys/parallel.hpp"
#include "sys/write_limit.hpp"

namespace handoff::sys {
namespace {

Path remembered_program;

}  // namespace

bool has_namespaces() { return false; }

bool can_observe() { return false; }

bool can_limit_writes() { return false; }

bool limit_writes(const std::vector<Path>& /*writable*/) noexcept { return false; }

Descriptor unnamed_file() {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  return Descriptor(file ? fcntl(fileno(file.get()), F_DUPFD_CLOEXEC, 0) : -1);
}

void remember_own_program(const char* started_as) {
  const Path here = fs::current_path() / started_as;
  // `which` leaves out the relative folders of PATH, which a shell searches.
  remembered_program = fs::absolute(which(started_as).value_or(here));
}

Path own_program() { return remembered_program; }

std::vector<Path> own_libraries() {
  throw EnvironmentError("on this platform an agent in a container cannot reach the model gateway",
                         "Run the task on Linux, or without its image and with `--sandbox off`.");
}

std::vector<unsigned> core_numbers() {
  std::vector<unsigned> numbers(std::max(1U, std::thread::hardware_concurrency()));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// POSIX cannot tell how much is free, so only the user's own cap applies.
MemoryState machine_memory() { return {}; }

}  // namespace handoff::sys
