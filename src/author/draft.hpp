#pragma once

#include <map>
#include <string>

#include "discover/opened.hpp"

/// What the tasks that are made from a user's repository have in common.
namespace handoff::author {

/// Throws unless `out` is absent or an empty folder.
void require_new_folder(const Path& out);

/// A task named after `out`, whose base and reference are both `commit`. Tests of a task see
/// nothing of the checkout, so its settings name the virtual environment and packages there.
Config draft_task(const discover::Opened& opened, const CommitId& commit, const Path& out);

/// Whether a change to this file belongs to the tests, and not to what they test.
bool is_test_side(const std::string& path, const std::string& runner);

/// Writes handoff.toml under `comment`, and `files` beside it.
void write_task(const Path& out, Config config, const std::string& comment,
                const std::map<std::string, std::string>& files);

}  // namespace handoff::author
