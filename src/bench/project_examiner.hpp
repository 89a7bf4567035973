#pragma once

#include "core/history.hpp"
#include "judge/site_judge.hpp"

namespace handoff::bench {

/// Judges an attempt at one of a user's own requests, by their suite and their handoffs. What
/// already failed when the request began is not held against it.
class ProjectExaminer {
 public:
  /// The contracts of `accepted` may change.
  ProjectExaminer(judge::SiteJudge& judge, Graph graph, Strings accepted)
      : judge_(&judge), graph_(std::move(graph)), accepted_(std::move(accepted)) {}

  /// What a reader should know of the tree on which the chain begins. Throws if no test passes
  /// there although some exist, since nothing could then be verified.
  [[nodiscard]] Strings look_at_start(const std::string& tree) const;

  StepJudged operator()(std::size_t step, const std::string& origin,
                        const Artifact& artifact) const;

 private:
  [[nodiscard]] judge::SuiteAnswer ask(const std::string& tree, bool fresh = false) const;
  [[nodiscard]] std::vector<TestResult> new_failures(const judge::SuiteAnswer& before,
                                                     const judge::SuiteAnswer& after) const;
  void add_changed_contracts(const std::string& origin_tree, StepJudged& judged) const;

  judge::SiteJudge* judge_;
  Graph graph_;
  Strings accepted_;
};

}  // namespace handoff::bench
