#pragma once

#include "sys/relocation.hpp"

namespace handoff::snapshot {

/// A copy of a folder, such as `.venv`, which tests may change as they like. A large one goes back
/// to the cache with this object, and its next use copies only what has changed on either side.
class PrivateCopy {
 public:
  /// Nothing may be at `place`, which has to lie in the cache. Its links, and the paths that a
  /// Python environment holds, go by `relocation`.
  PrivateCopy(const Path& source, Path place, const sys::Relocation& relocation);
  PrivateCopy(const PrivateCopy&) = delete;
  PrivateCopy& operator=(const PrivateCopy&) = delete;
  ~PrivateCopy();

 private:
  Path place_;
  Path shelf_;
  std::optional<sys::FileLock> lock_;
  bool is_worth_keeping_ = false;
};

}  // namespace handoff::snapshot
