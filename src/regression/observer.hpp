#pragma once

#include "judge/judge.hpp"
#include "regression/baseline.hpp"
#include "regression/classify.hpp"
#include "regression/reach.hpp"

namespace handoff::regression {

/// Finds out what reports alone cannot tell: where tests went, and how they fare as they were
/// written. It reads sources, and runs only the tests in question.
class Observer {
 public:
  Observer(judge::Judge& judge, git::Store store, const Baseline& baseline);

  /// `before` is the base, or one of the trees that were merged into `tree`.
  Observations observe(const TreeId& before, TestReport before_report, const TreeId& tree,
                       TestReport report, bool fresh);
  /// Adds how these checkers fare as they are trusted.
  void observe_checkers(const TreeId& tree, const Strings& checkers, bool fresh,
                        Observations& seen);

 private:
  Sources& sources_of(const TreeId& tree);
  /// Adds the tests that still pass, but whose text has changed, to `edited` or to `shadowed`.
  void find_edits(const TreeId& before, const TreeId& tree, Observations& seen, Strings& shadowed);

  judge::Judge* judge_;
  git::Store store_;
  const Baseline* baseline_;
  const runners::Runner* runner_;
  Reach reach_;
  std::map<TreeId, Sources> sources_;
};

}  // namespace handoff::regression
