#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sys/json_fwd.hpp"

namespace handoff::bench {

struct Delegation {
  std::string unit;
  std::string instruction;
};

/// The last JSON object in an agent's reply, or null.
Json last_object_in(std::string_view reply);

/// The `assign` list of the last JSON object in a manager's reply. Empty if there is none.
std::vector<Delegation> read_plan(std::string_view reply);

}  // namespace handoff::bench
