#include "sys/lock_table.hpp"

#include "sys/file_range.hpp"

namespace handoff::sys {

/// Linux ties a lock to the open file, so threads compete as processes do.
struct LockTable::Holder {
  Descriptor file;
};

LockTable::LockTable(const Path& file) : holder_(new Holder{open_for_locks(file)}) {}

bool LockTable::try_to_take(std::int64_t number) const {
  return lock_byte(holder_->file, F_OFD_SETLK, F_WRLCK, number);
}

void LockTable::share(std::int64_t number) const {
  lock_byte(holder_->file, F_OFD_SETLK, F_RDLCK, number);
}

void LockTable::release(std::int64_t number) const {
  lock_byte(holder_->file, F_OFD_SETLK, F_UNLCK, number);
}

bool LockTable::is_held(std::int64_t first, std::int64_t count) const {
  return is_locked(holder_->file, F_OFD_GETLK, first, count);
}

}  // namespace handoff::sys
