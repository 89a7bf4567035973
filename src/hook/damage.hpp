#pragma once

#include <string>
#include <vector>

#include "core/score.hpp"
#include "judge/local_judge.hpp"

namespace handoff::hook {

struct BrokenHandoff {
  Handoff handoff;
  std::vector<TestResult> failing;
  bool contract_changed = false;  ///< it passes only with the tests as the change has them
};

/// What a change answers for. Each failure has been seen twice, and has a control on the base.
struct Damage {
  std::vector<BrokenHandoff> handoffs;
  std::vector<TestResult> tests;    ///< others of the suite
  std::vector<TestResult> removed;  ///< gone or skipped, and failing as they were written

  [[nodiscard]] bool empty() const { return handoffs.empty() && tests.empty() && removed.empty(); }
  void leave_out(const Damage& known);
};

/// Leaves out what already failed on `base`, and handoffs that wait on a unit that it did not
/// touch.
Damage find_damage(judge::LocalJudge& judge, const Graph& graph, const TreeId& base,
                   const TreeId& tree, bool with_suite);

}  // namespace handoff::hook
