#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "git/store.hpp"

namespace handoff::snapshot {

/// The files that were written into a folder, each with its inode and its time of change. No
/// program can set that time back, so what still has it is as it was written.
class Inventory {
 public:
  /// The files that the folder should hold, each with a mark for how it differs from its blob.
  struct Wanted {
    git::Listing files;
    std::vector<std::uint64_t> marks;
  };
  using Keep = std::function<bool(const std::string& path)>;

  /// Nothing if the file is absent or damaged.
  static std::optional<Inventory> load(const Path& file);
  void save(const Path& file) const;

  /// Removes from `folder` each file that has changed, and all that is neither listed nor kept.
  void scrub(const Path& folder, const Keep& keep);
  /// What has to be deleted and written so that the folder holds `wanted`.
  [[nodiscard]] std::vector<git::Entry> changes_to(const Wanted& wanted) const;
  /// Takes `wanted` as what the folder holds, now that those changes are made.
  void settle(const Path& folder, const Wanted& wanted);

 private:
  struct Item {
    std::string path;
    std::uint64_t content = 0;  ///< a hash of its mode, its id and its mark
    std::uint64_t stamp = 0;    ///< 0 if it has to be written again
  };
  class Scrubber;

  std::vector<Item> items_;  ///< sorted
  /// A folder whose stamp is the same has gained no entry, so it is not read.
  std::unordered_map<std::string, std::uint64_t> folders_;
};

}  // namespace handoff::snapshot
