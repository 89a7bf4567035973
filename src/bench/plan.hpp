#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace handoff::bench {

struct Delegation {
  std::string unit;
  std::string instruction;
};

/// The `assign` list of the last JSON object in a manager's reply. Empty if there is none.
std::vector<Delegation> read_plan(std::string_view reply);

}  // namespace handoff::bench
