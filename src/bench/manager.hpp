#pragma once

#include <optional>

#include "bench/plan.hpp"
#include "bench/stage.hpp"

namespace handoff::bench {

/// A manager's four kinds of turn. Only in a repair can its edits land.
class Manager {
 public:
  explicit Manager(Stage& stage) : stage_(&stage) {}

  /// Starts every specialist. A plan that does not name each unit once gives way to the task's own.
  void plan();
  /// Lets it put free specialists back to work. It sees what was merged, but no checker results.
  void reassign();
  /// Lets it mend the integrated tree, with the checker results. True if its patch landed.
  bool repair(const Artifact& artifact, const Stage::Landing& landing);
  void review();

 private:
  agents::Assignment next_turn(const std::string& phase, const agents::Fields& fields = {});
  std::vector<Delegation> ask_for_plan(const std::string& phase, const agents::Fields& fields = {});
  /// Cuts the turn's budget to what is left of the manager's. False if nothing is.
  bool limit(agents::Assignment& repair) const;

  Stage* stage_;
  int turns_ = 0;
  std::vector<Artifact> repairs_;
};

}  // namespace handoff::bench
