#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/finding.hpp"
#include "core/graph.hpp"
#include "judge/judge.hpp"
#include "merges/merge_set.hpp"

namespace handoff::merges {

/// Something that can fail on a tree.
struct FailureKey {
  enum class Kind : std::uint8_t {
    exact,    ///< one test, or the loading of one file or package
    cases,    ///< any case of a test whose cases get other ids in each run
    checker,  ///< a handoff's, which passes on the base: being absent or skipped fails it too
  };
  std::string selector;
  Kind kind = Kind::exact;

  auto operator<=>(const FailureKey&) const = default;
  /// How it fails in `report`, if it does.
  [[nodiscard]] std::optional<TestResult> failure_in(const TestReport& report) const;
};

/// A smallest group on which some tests fail: they pass if any one member is taken away.
struct Cause {
  std::map<FailureKey, TestResult> failures;
  bool intermittent = false;  ///< they fail only now and then, but never on the controls
  Tally tally;                ///< of the repeats on the group
  Tally controls;
};

/// Finds out who makes which tests fail. Nobody is named without repeats and controls.
class Bisector {
 public:
  Bisector(MergeSet& set, judge::Judge& judge, Strings suite, const Graph& graph);

  /// Runs the suite and the checkers on a group, and narrows each failure to its causes.
  /// Returns the causes inside it; none means that it passes.
  std::vector<Group> examine(const Group& group);
  /// Whether the failures of a known cause inside `group` happen on it too. It runs only those
  /// tests.
  bool fails_as_known(const Group& group);
  /// Whether every test of `cause` runs and passes on `group`.
  bool mends(const Group& cause, const Group& group);
  const judge::SuiteAnswer& answer_for(const Group& group);

  [[nodiscard]] const std::map<Group, Cause>& causes() const { return causes_; }
  /// Those that `examine` has had, and what it found.
  [[nodiscard]] const std::map<Group, std::vector<Group>>& examined() const { return examined_; }
  [[nodiscard]] const std::map<std::string, Tally>& flaky() const { return flaky_; }
  [[nodiscard]] const std::vector<TestResult>& already_failing() const { return already_failing_; }

 private:
  /// The tests that are run to ask about a check.
  struct Probe {
    Selection selection;
    int tries = 1;  ///< it fails if it fails in any of this many runs
  };

  std::map<FailureKey, TestResult> failures_in(const judge::SuiteAnswer& answer) const;
  void drop_those_of_the_base(std::map<FailureKey, TestResult>& failures);
  bool fails(const FailureKey& check, const Group& group, const Probe& probe);
  /// The `number`th repeat, which is made only once however many checks ask about it.
  const TestReport& repeat(const Group& group, const Selection& selection, int number);
  bool always_fails(const FailureKey& check, const Group& group, const Selection& selection,
                    int runs);
  Tally tally(const FailureKey& check, const Group& group, const Selection& selection, int runs);

  std::vector<Group> explain(const FailureKey& check, const TestResult& failure, const Group& group,
                             const Selection& narrow);
  std::vector<Group> confirmed_causes(const FailureKey& check, const TestResult& failure,
                                      const Group& group, const Probe& probe);
  /// Whether it fails now and then on the group, and never on the base. It adds its runs to `seen`.
  bool is_intermittent(const FailureKey& check, const Group& group, const Selection& narrow,
                       Tally& seen);
  /// Keeps a group from landing, as inconclusive, where no cause inside it can be shown.
  std::vector<Group> hold_back(const FailureKey& check, const TestResult& failure,
                               const Group& group, Tally seen);
  void find_smallest(const FailureKey& check, const Group& group, const Probe& probe,
                     std::set<Group>& found, std::set<Group>& tried);
  Group shrink(const FailureKey& check, Group group, const Probe& probe);
  bool confirm(const FailureKey& check, const TestResult& failure, const Group& suspect,
               const Probe& probe);

  MergeSet* set_;
  judge::Judge* judge_;
  Strings suite_;
  Strings checkers_;
  Strings required_;  ///< the checkers that pass on the base

  std::map<Group, judge::SuiteAnswer> answers_;
  std::map<std::tuple<std::string, Strings, int>, TestReport> repeats_;
  std::map<Group, Cause> causes_;
  std::map<Group, std::vector<Group>> examined_;
  std::map<std::string, Tally> flaky_;
  std::vector<TestResult> already_failing_;
};

}  // namespace handoff::merges
