#include "bench/plan.hpp"

#include "agents/reply.hpp"
#include "sys/json.hpp"

namespace handoff::bench {

std::vector<Delegation> read_plan(std::string_view reply) {
  const Json last = agents::last_object_in(reply);
  std::vector<Delegation> plan;
  for (const auto& item : member(last, "assign"))
    plan.push_back({text_of(item, "unit"), text_of(item, "instruction")});
  return plan;
}

}  // namespace handoff::bench
