#pragma once

#include <map>

#include "core/history.hpp"
#include "judge/local_judge.hpp"
#include "record/run_folder.hpp"

namespace handoff::chain {

/// Judges an attempt at one of a user's own requests, by their suite and their handoffs. What
/// already failed when the request began is not held against it.
class ProjectExaminer {
 public:
  /// `accepted` names handoffs whose contracts may change, and selects tests that may go.
  ProjectExaminer(judge::LocalJudge& judge, Graph graph, Strings accepted)
      : judge_(&judge), graph_(std::move(graph)), accepted_(std::move(accepted)) {}

  /// Throws if there are tests and none of them loads, since nothing could then be verified.
  void require_tests_to_load(const TreeId& tree);
  /// Throws EnvironmentError for an agent that crashed before it changed anything.
  StepJudged examine(const CommitId& origin, const Artifact& artifact,
                     const record::RunFolder& folder);
  /// Notes on what the chain has excused, for the tree on which it ends.
  Strings left_unverified(const TreeId& tree);

 private:
  /// With each failure repeated, so that one flake neither blames a step nor excuses the next.
  const judge::SuiteAnswer& ask(const TreeId& tree);
  [[nodiscard]] const Strings& suite() const { return judge_->environment().settings.suite; }
  std::vector<TestResult> new_failures(const TreeId& origin, const TreeId& tree);
  void add_what_old_tests_say(const TreeId& origin, StepJudged& judged);

  judge::LocalJudge* judge_;
  Graph graph_;
  Strings accepted_;
  std::map<std::string, judge::SuiteAnswer> answers_;
  Strings flaky_;
};

}  // namespace handoff::chain
