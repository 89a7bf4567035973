#pragma once

#include "campaign/matrix.hpp"

namespace handoff::campaign {

/// Moves the runs of a task or an agent that has since changed into `superseded`, which `report`
/// passes over, and brings back those that are current again. Returns a note for each move.
Strings set_aside_superseded(const Matrix& matrix, bool dry_run);

}  // namespace handoff::campaign
