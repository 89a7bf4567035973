#pragma once

#include <functional>

#include "campaign/matrix.hpp"

/// Each engine takes every cell that is not valid once, and again if it was killed.
namespace handoff::campaign {

using Watcher = std::function<void(const Standing&)>;

void run_locally(const Matrix& matrix, const Watcher& watcher);

/// Without `wait` it only submits. Returns what the user should know. Ctrl-C cancels the jobs; if
/// this process ends in any other way, they go on.
Strings run_on_slurm(const Matrix& matrix, bool wait, const Watcher& watcher);

}  // namespace handoff::campaign
