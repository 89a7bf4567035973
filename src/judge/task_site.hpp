#pragma once

#include <vector>

#include "judge/site.hpp"

/// Judging a benchmark task: agents and tests get the same strict sandbox, which shows system
/// folders and the test runner, and nothing else of this machine.
namespace handoff::judge {

/// Where the tree, or an agent's workspace, appears inside.
inline constexpr const char* workspace_path = "/workspace";

/// `hidden` must stay out of sight even if it lies in a folder that is shown.
Site task_site(const git::Store& store, const Config& config, const std::string& base_tree,
               const std::vector<Path>& hidden, const Path& scratch, const Options& options);

}  // namespace handoff::judge
