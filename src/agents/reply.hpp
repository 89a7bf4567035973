#pragma once

#include <string_view>

#include "sys/json_fwd.hpp"

namespace handoff::agents {

/// The last JSON object in an agent's reply, or null.
Json last_object_in(std::string_view reply);

}  // namespace handoff::agents
