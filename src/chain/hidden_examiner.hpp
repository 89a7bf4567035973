#pragma once

#include "tasks/hidden_tests.hpp"

namespace handoff::chain {

/// Judges an attempt at a request of a benchmark chain.
class HiddenExaminer {
 public:
  HiddenExaminer(judge::LocalJudge& judge, const tasks::HiddenTests& tests, const ChainPlan& plan)
      : judge_(&judge), tests_(&tests), plan_(&plan) {}

  StepJudged operator()(std::size_t step, const CommitId& origin, const Artifact& artifact) const;

 private:
  [[nodiscard]] Strings broken_by(const StepJudged& judged, std::size_t step, const TreeId& origin,
                                  const TreeId& left) const;
  [[nodiscard]] std::optional<bool> run_own_tests(const CommitId& origin, const TreeId& tree) const;

  judge::LocalJudge* judge_;
  const tasks::HiddenTests* tests_;
  const ChainPlan* plan_;
};

}  // namespace handoff::chain
