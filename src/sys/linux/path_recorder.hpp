#pragma once

#include <sys/stat.h>

#include <string>
#include <unordered_set>

#include "sys/access_log.hpp"

namespace handoff::sys {

/// Follows the paths that observed processes use, as the kernel is about to, and logs each link on
/// the way and the file at the end.
class PathRecorder {
 public:
  explicit PathRecorder(const AccessWriter& log) : log_(&log) {}

  struct Found {
    std::string path;  ///< empty if it was logged before, or is nothing that lasts
    mode_t mode = 0;   ///< 0 if it is absent
  };

  /// `path` is absolute, as the process `pid` sees it.
  Found record(pid_t pid, const std::string& scope, Access::Kind kind, const std::string& path,
               bool follows_link = true);
  /// The start of a file that was found.
  [[nodiscard]] std::string first_bytes(const Found& file) const;
  /// Paths may lead elsewhere from now on, or a new run begins.
  void forget();

 private:
  Found walk(const std::string& scope, std::string rest, bool follows_link);

  const AccessWriter* log_;
  Descriptor root_;  ///< one for all, since a change of it is a gap
  std::unordered_set<std::string> logged_;
  std::unordered_set<std::string> folders_;  ///< known to be no links
};

/// Where a link leads, or "" if it cannot be read.
std::string link_target(int folder, const std::string& path);

}  // namespace handoff::sys
