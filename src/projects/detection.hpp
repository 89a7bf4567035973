#pragma once

#include "core/settings.hpp"
#include "git/store.hpp"

namespace handoff::projects {

/// The test settings of `config`, with the runner detected from the files of `tree` if it is not
/// named.
TestSettings complete_settings(const Config& config, const git::Store& store, const TreeId& tree);

}  // namespace handoff::projects
