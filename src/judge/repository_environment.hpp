#pragma once

#include <vector>

#include "git/repository.hpp"
#include "judge/environment.hpp"

/// Judging a user's own repository: their tools and environment, with nothing writable for real.
namespace handoff::judge {

/// The runner is detected, if it has to be, from `tree`.
TestEnvironment repository_environment(const git::Repository& repository, const Config& config,
                                       const TreeId& tree, const Options& options);

/// What a shell needs before a command, to have the virtual environment that the environment has
/// chosen.
std::string activation_of(const TestEnvironment& environment);

}  // namespace handoff::judge
