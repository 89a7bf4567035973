#pragma once

#include "changes/inquiry.hpp"

namespace handoff::changes {

/// A group whose exact merged tree passed the suite, and to which no one member can be added.
/// `batches` have been examined. It prefers a larger group, and on a tie the earlier members.
Group find_landable(Fleet& fleet, Inquiry& inquiry, const std::vector<Group>& batches);

}  // namespace handoff::changes
