#pragma once

#include "collide/collide.hpp"

namespace handoff::collide {

/// What a bisector found, as a result: a verdict for each branch, and a notice for each collision.
CollideResult give_verdicts(const merges::Candidates& found, merges::MergeSet& set,
                            merges::Bisector& bisector, const merges::Group& landable,
                            const TestSettings& settings);

}  // namespace handoff::collide
