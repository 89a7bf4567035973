#include "sys/descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "sys/error.hpp"

namespace handoff::sys {

void Descriptor::close() {
  if (number_ >= 0) ::close(std::exchange(number_, -1));
}

bool Descriptor::read_some(std::string& into) const {
  std::array<char, 65536> buffer;  // NOLINT(*-member-init): read() fills it
  ssize_t count = 0;
  while ((count = ::read(number_, buffer.data(), buffer.size())) < 0 && errno == EINTR) {
  }
  if (count <= 0) return false;
  into.append(buffer.data(), static_cast<std::size_t>(count));
  return true;
}

bool Descriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(number_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

Descriptor not_inherited(int number) {
  fcntl(number, F_SETFD, FD_CLOEXEC);
  return Descriptor(number);
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw_errno("cannot make a pipe");
  reader = not_inherited(ends[0]);
  writer = not_inherited(ends[1]);
}

void fill_standard_descriptors() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

void throw_errno(const std::string& action) {
  throw EnvironmentError(action + ": " + std::generic_category().message(errno));
}

}  // namespace handoff::sys
