#pragma once

#include "core/settings.hpp"
#include "git/store.hpp"

/// On Windows and macOS a path means the same in any letter case, and people write it so.
namespace handoff::projects {

/// Respells each path that names nothing in `trees` but would in another letter case.
/// Throws UsageError if it could mean several.
void match_letter_case(Config& config, const git::Store& store, const std::vector<TreeId>& trees);
void match_letter_case(Strings& selectors, const git::Store& store,
                       const std::vector<TreeId>& trees);

/// Those of these files, folders and globs that `tree` does not have, as they are spelt.
Strings naming_nothing(const Strings& paths, const git::Store& store, const TreeId& tree);

}  // namespace handoff::projects
