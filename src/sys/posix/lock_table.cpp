#include "sys/lock_table.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "sys/file_range.hpp"

// POSIX ties a lock to the process, and drops all of them when any descriptor of the file closes.
// So a file is opened once, and the holders within this process are told apart here.
namespace handoff::sys {
namespace {

std::mutex lock_tables_mutex;

}  // namespace

struct LockTable::Holder {
  struct File {
    Descriptor descriptor;
    std::set<const Holder*> holders;
  };

  explicit Holder(const Path& path) {
    static std::map<Path, std::weak_ptr<File>> open_files;
    const std::scoped_lock guard(lock_tables_mutex);
    file = open_files[path].lock();
    if (!file) open_files[path] = file = std::make_shared<File>();
    if (!file->descriptor) file->descriptor = open_for_locks(path);
    file->holders.insert(this);
  }
  Holder(const Holder&) = delete;
  Holder& operator=(const Holder&) = delete;
  ~Holder() {
    const std::scoped_lock guard(lock_tables_mutex);
    while (!held.empty()) release(held.begin()->first);
    file->holders.erase(this);
    file.reset();
  }

  /// Whether another in this process has a lock there that rules out one of `type`.
  [[nodiscard]] bool is_in_the_way(short type, std::int64_t first, std::int64_t count) const {
    return std::ranges::any_of(file->holders, [&](const Holder* other) {
      return other != this && std::ranges::any_of(other->held, [&](const auto& lock) {
               return lock.first >= first && lock.first - first < count &&
                      (type == F_WRLCK || lock.second == F_WRLCK);
             });
    });
  }

  bool take(short type, std::int64_t number) {
    const std::scoped_lock guard(lock_tables_mutex);
    if (is_in_the_way(type, number, 1) || !lock_byte(file->descriptor, F_SETLK, type, number))
      return false;
    held[number] = type;
    return true;
  }

  void release(std::int64_t number) {
    if (held.erase(number) > 0 && !is_in_the_way(F_WRLCK, number, 1))
      lock_byte(file->descriptor, F_SETLK, F_UNLCK, number);
  }

  std::shared_ptr<File> file;
  std::map<std::int64_t, short> held;
};

LockTable::LockTable(const Path& file) : holder_(std::make_shared<Holder>(file)) {}

bool LockTable::try_to_take(std::int64_t number) const { return holder_->take(F_WRLCK, number); }

void LockTable::share(std::int64_t number) const { holder_->take(F_RDLCK, number); }

void LockTable::release(std::int64_t number) const {
  const std::scoped_lock guard(lock_tables_mutex);
  holder_->release(number);
}

bool LockTable::is_held(std::int64_t first, std::int64_t count) const {
  const std::scoped_lock guard(lock_tables_mutex);
  return holder_->is_in_the_way(F_WRLCK, first, count) ||
         is_locked(holder_->file->descriptor, F_GETLK, first, count);
}

}  // namespace handoff::sys
