#pragma once

#include <string>
#include <vector>

#include "git/store.hpp"

/// A tree holds only a pointer for a submodule or an LFS file. Tests need what it points to.
namespace handoff::git {

struct RealContent {
  TreeId tree;
  std::vector<Entry> absent_submodules;
  Strings absent_lfs_files;

  /// What is absent and how to get it; empty if nothing is.
  [[nodiscard]] std::string gaps() const;
};

/// `git_folders` are searched for LFS objects; submodules' commits must be in `store`.
RealContent with_real_content(const Store& store, const TreeId& tree,
                              const std::vector<Path>& git_folders);

/// Adds to `changes` what puts the files of `tree` in the place of a submodule.
void graft(const Store& store, const Entry& submodule, const ObjectId& tree,
           std::vector<Entry>& changes);

}  // namespace handoff::git
