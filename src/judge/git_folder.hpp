#pragma once

#include "judge/site.hpp"
#include "judge/snapshot.hpp"

namespace handoff::judge {

/// Lets tests that call git find a repository: a throwaway one, with the tree on top of the
/// user's history, and their tags. A task has none.
class GitFolder {
 public:
  GitFolder(const Site& site, const Snapshot& snapshot, const std::string& tree,
            sys::Sandbox& sandbox);

  /// Whether anything has read its HEAD or its tags. True where the file system cannot tell.
  [[nodiscard]] bool was_used() const;

 private:
  std::vector<Path> watched_;
};

}  // namespace handoff::judge
