#pragma once

#include <vector>

#include "git/repository.hpp"
#include "judge/site.hpp"

/// Judging a user's own repository: their tools and environment, with nothing writable for real.
namespace handoff::judge {

/// What git does not hold in this worktree, and tests need. `keep` adds to what is always sought.
std::vector<Dependency> find_dependencies(const git::Repository& repository, const Strings& keep);

/// The working tree with its uncommitted and untracked files, less its dependencies.
std::string working_tree(const git::Repository& repository, const Strings& keep);

/// The runner is detected, if it has to be, from `tree`.
Site repository_site(const git::Repository& repository, const Config& config,
                     const std::string& tree, const Options& options);

/// What a shell needs before a command, to have the virtual environment that the site has chosen.
std::string activation_of(const Site& site);

}  // namespace handoff::judge
