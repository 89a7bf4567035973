#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "git/store.hpp"

namespace handoff::judge {

/// A folder that holds one tree after another, so that only what differs is written and rebuilt.
/// Whoever has this object has the folder to themselves.
class Snapshot {
 public:
  /// Takes the first snapshot under `pool` that no thread or process is using.
  static Snapshot take(const Path& pool);

  /// Makes `files()` hold exactly `tree`, and such output of earlier builds as is still sound.
  void show(const git::Store& store, const std::string& tree);
  /// Ignore patterns for what the next `show` may keep.
  void keep_outputs(const Strings& patterns) const;
  /// Patterns for all that is in `files()` now and is not of the tree.
  [[nodiscard]] Strings untracked(const git::Store& store) const;
  /// Says that nothing was left half written. Without this, the next `show` starts from nothing.
  void mark_sound() const;

  [[nodiscard]] Path files() const { return folder_ / "files"; }
  [[nodiscard]] Path io() const { return folder_ / "io"; }
  [[nodiscard]] Path build() const { return folder_ / "build"; }
  [[nodiscard]] Path index() const { return folder_ / "index"; }
  /// The paths of the tree that is shown, sorted.
  [[nodiscard]] const Strings& paths() const { return paths_; }

 private:
  Snapshot(Path folder, sys::FileLock lock) : folder_(std::move(folder)), lock_(std::move(lock)) {}
  void update(const git::Store& store, const std::string& tree);

  Path folder_;
  sys::FileLock lock_;
  Strings paths_;
};

/// Removes the snapshots under `pools` that have not been used for two weeks.
void sweep_old_snapshots(const Path& pools);

}  // namespace handoff::judge
