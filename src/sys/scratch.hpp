#pragma once

#include <optional>

#include "sys/files.hpp"

namespace handoff::sys {

/// $HANDOFF_CACHE_DIR, or handoff/ in the user's cache folder. If that holds other things, it is
/// handoff-cache/ inside it. Only this user can enter it.
Path cache_folder();

/// A private folder that is removed with this object. If the process is killed first, the next
/// process to make one removes it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  /// While the lock is held, no process makes one. Nothing if any has one now.
  static std::optional<FileLock> keep_others_out();

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
  std::optional<FileLock> lock_;
};

}  // namespace handoff::sys
