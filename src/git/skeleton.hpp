#pragma once

#include <string>

#include "core/object_id.hpp"
#include "sys/files.hpp"

/// New git folders, as `git init` would write them but with no lock that a kill could leave behind.
namespace handoff::git {

void lay_out(const Path& folder, const std::string& object_format, bool bare);
/// One that is not bare, has no objects yet, and whose branch `main` is at `head`.
void lay_out_repository(const Path& git_folder, const CommitId& head);

}  // namespace handoff::git
