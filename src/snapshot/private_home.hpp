#pragma once

#include "sys/sandbox.hpp"

namespace handoff::snapshot {

/// Gives a guarded sandbox a home and a temporary folder of its own, in `folder`. The home has
/// copies of the user's small files and settings, and links to the rest. Where writes cannot be
/// limited, only the large folders of tools are linked: it returns the places that it left empty.
std::vector<Path> give_private_home(const Path& folder, sys::Sandbox& sandbox);

/// Clears `place`, which lies below `top`, and makes each link on the way to it a folder of links.
void make_way(const Path& top, const Path& place);

/// Copies a file or a folder, with what its links lead to. False if that would be much.
bool copy_if_small(const Path& source, const Path& place);

}  // namespace handoff::snapshot
