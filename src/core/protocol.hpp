#pragma once

#include <cstdint>
#include <string>

namespace handoff {

/// How agents work together, as a few choices. docs/agents.md describes them.
struct Protocol {
  enum class Order : std::uint8_t { single, serial, producers_first, parallel };

  std::string name;
  Order order = Order::parallel;
  bool starts_from_base = false;  ///< so nothing is merged until every first round is over
  bool notice = false;            ///< a consumer is told its producers' finished changes
  bool manager_plans = false;

  // Who sees the checkers' results:
  bool later_units_see = false;
  bool responsible_sees = false;
  bool manager_sees = false;

  // Who repairs:
  bool specialist_repairs = false;
  bool manager_repairs = false;

  std::string choices;  ///< those of a user's file, as text; empty for one of ours

  [[nodiscard]] bool has_specialists() const { return order != Order::single; }
  [[nodiscard]] bool has_manager() const { return manager_plans || manager_repairs; }
  /// Its specialists all start from the base.
  [[nodiscard]] bool is_async() const {
    return has_specialists() && (starts_from_base || order == Order::parallel);
  }
};

}  // namespace handoff
