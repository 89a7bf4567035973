#pragma once

#include "gate/collide.hpp"

namespace handoff::gate {

/// What an inquiry found, as a result: a verdict for each branch, and a notice for each collision.
CollideResult give_verdicts(const Roll& roll, changes::Fleet& fleet, changes::Inquiry& inquiry,
                            const changes::Group& landable, const TestSettings& settings);

}  // namespace handoff::gate
