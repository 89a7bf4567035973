#pragma once

#include "sys/files.hpp"

namespace handoff::sys {

/// Makes `folder` if it is absent, and closes it, and so all that is in it, to other users.
void make_private_folder(const Path& folder);

}  // namespace handoff::sys
