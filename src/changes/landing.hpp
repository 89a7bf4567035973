#pragma once

#include "changes/inquiry.hpp"

namespace handoff::changes {

/// A group whose exact merged tree passed the suite, and to which no one member can be added.
/// `batches` have been examined. Where one of two must wait, it is the later.
Group find_landable(Fleet& fleet, Inquiry& inquiry, const std::vector<Group>& batches);

}  // namespace handoff::changes
