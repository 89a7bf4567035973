#pragma once

#include "judge/site.hpp"
#include "judge/snapshot.hpp"

namespace handoff::judge {

/// Lets tests that call git find a repository: a throwaway one, with the tree on top of the
/// user's history, and their tags. A task has none.
class GitFolder {
 public:
  /// Shows the user's objects in the sandbox.
  GitFolder(const Site& site, sys::Sandbox& sandbox);

  void write(const Snapshot& snapshot, const std::string& tree);
  /// Whether anything has read its HEAD or its tags. True where the file system cannot tell.
  [[nodiscard]] bool was_used() const;

 private:
  const Site* site_;
  Strings alternates_;
  std::vector<Path> watched_;
};

}  // namespace handoff::judge
