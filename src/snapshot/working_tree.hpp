#pragma once

#include "git/repository.hpp"
#include "snapshot/dependencies.hpp"

/// A checkout's files: those that are somebody's work, and those that tests only depend on.
namespace handoff::snapshot {

/// The dependencies among paths that git does not track in the worktree at `root`.
std::vector<Dependency> dependencies_among(const Strings& unversioned, const Path& root,
                                           const Strings& keep);

/// What git does not hold in this worktree, and tests need. `keep` adds to what is always sought.
std::vector<Dependency> find_dependencies(const git::Repository& repository, const Strings& keep);

/// The working tree with its uncommitted and untracked files, less its dependencies.
TreeId working_tree(const git::Repository& repository, const Strings& keep);

}  // namespace handoff::snapshot
