#pragma once

#include <vector>

#include "sys/sandbox.hpp"

namespace handoff::sys {

/// Shows the system's programs and `visible`, read-only. There is no home, and of `env` only the
/// locale and what of PATH can be seen.
Sandbox strict_sandbox(const std::vector<Path>& visible, const Environment& env);

/// Shows `path` read-only where it is, with every link on the way to it. It need not exist.
void reveal(Sandbox& sandbox, const Path& path);
/// Keeps the folder `path` out of sight, except for what is revealed inside it.
void hide(Sandbox& sandbox, const Path& path);
/// Extends the sandbox's PATH with those folders of the PATH of `env` that it shows.
void add_shown_folders_to_path(Sandbox& sandbox, const Environment& env);

}  // namespace handoff::sys
