#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "sys/files.hpp"

namespace handoff::sys {

/// Texts by key, one file each, in a folder that any number of processes share without a lock.
/// It never fails: what cannot be written is not kept, and what is damaged is not found.
class BlobCache {
 public:
  /// Beyond `limit` bytes, those that were used longest ago go. None is kept longer than `life`.
  BlobCache(Path folder, std::uintmax_t limit, std::chrono::hours life)
      : folder_(std::move(folder)), limit_(limit), life_(life) {}

  /// A key is a hash, in hexadecimal.
  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  void put(const std::string& key, const std::string& text) const;
  void erase(const std::string& key) const;

 private:
  [[nodiscard]] Path file_of(const std::string& key) const;

  Path folder_;
  std::uintmax_t limit_;
  std::chrono::hours life_;
};

}  // namespace handoff::sys
