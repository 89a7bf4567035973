#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdint>

#include "sys/files.hpp"

/// fcntl's locks on the bytes of a file, of which both back ends make a LockTable.
namespace handoff::sys {

inline Descriptor open_for_locks(const Path& file) {
  return Descriptor(
      open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR));
}

inline struct flock range_of(short type, std::int64_t first, std::int64_t count) {
  struct flock range{};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = first;
  range.l_len = count;
  return range;
}

/// False only if another's lock is in the way.
inline bool lock_byte(const Descriptor& file, int command, short type, std::int64_t number) {
  struct flock range = range_of(type, number, 1);
  return fcntl(file.get(), command, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

inline bool is_locked(const Descriptor& file, int command, std::int64_t first, std::int64_t count) {
  struct flock range = range_of(F_WRLCK, first, count);
  return count > 0 && fcntl(file.get(), command, &range) == 0 && range.l_type != F_UNLCK;
}

}  // namespace handoff::sys
