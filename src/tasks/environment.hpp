#pragma once

#include <vector>

#include "judge/environment.hpp"

/// Judging a benchmark task: agents and tests get the same strict sandbox, which shows system
/// folders and the test runner, and nothing else of this machine.
namespace handoff::tasks {

/// Where the tree, or an agent's workspace, appears inside.
inline constexpr const char* workspace_path = "/workspace";

/// `hidden` must stay out of sight even if it lies in a folder that is shown.
judge::TestEnvironment task_environment(const git::Store& store, const Config& config,
                                        const TreeId& base_tree, const std::vector<Path>& hidden,
                                        const Path& scratch, const judge::Options& options);

}  // namespace handoff::tasks
