#pragma once

#include <vector>

#include "tasks/import.hpp"

namespace handoff::tasks {

/// Writes the tasks of assets/stale.json, in each of which one agent changes an interface while
/// another builds on it. Those on Django need pip to download it.
std::vector<WrittenTask> write_stale_tasks(const Path& out, bool with_django);

}  // namespace handoff::tasks
