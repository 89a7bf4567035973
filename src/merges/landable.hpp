#pragma once

#include "merges/bisector.hpp"

namespace handoff::merges {

/// A group whose exact merged tree passed the suite, and to which no one member can be added.
/// `batches` have been examined. It prefers a larger group, and on a tie the earlier members.
Group find_landable(MergeSet& set, Bisector& bisector, const std::vector<Group>& batches);

}  // namespace handoff::merges
