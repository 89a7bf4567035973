#pragma once

#include <cstdint>
#include <memory>

#include "sys/files.hpp"

namespace handoff::sys {

/// Numbered locks that processes and threads share through one empty file. Those that an object
/// holds are freed when it ends, or its process does.
class LockTable {
 public:
  explicit LockTable(const Path& file);
  LockTable(LockTable&&) noexcept = default;
  LockTable& operator=(LockTable&&) noexcept = default;

  /// False if another holds it. Where the file system has no locks, all are always free.
  [[nodiscard]] bool try_to_take(std::int64_t number) const;
  /// Holds it along with any others that do.
  void share(std::int64_t number) const;
  void release(std::int64_t number) const;
  /// Whether another holds any of these.
  [[nodiscard]] bool is_held(std::int64_t first, std::int64_t count = 1) const;

 private:
  struct Holder;
  std::shared_ptr<Holder> holder_;
};

}  // namespace handoff::sys
