#pragma once

#include <string>
#include <vector>

#include "core/history.hpp"
#include "judge/local_judge.hpp"
#include "judge/protection.hpp"
#include "tasks/source.hpp"

namespace handoff::tasks {

/// The tests of a chain's requests: they are put into a tree only to judge it.
class HiddenTests {
 public:
  HiddenTests(judge::LocalJudge& judge, std::vector<Request> requests);

  /// `tree` with the test files of `tests_tree` in place of its own.
  [[nodiscard]] TreeId with_tests(const TreeId& tree, const TreeId& tests_tree) const;
  /// Runs the suite and the tests of the requests up to `step`.
  [[nodiscard]] TestReport ask(const TreeId& tree, std::size_t step, bool fresh = false) const;

  /// Judges the base and every reference. Adds to `problems` each request that is unfit: one whose
  /// tests already pass, or fail on its reference.
  ChainPlan plan(const TaskSource& source, Strings& problems) const;

 private:
  [[nodiscard]] TreeId with_earlier_files(const TaskSource& source, std::size_t step) const;
  [[nodiscard]] std::string problem_with(std::size_t step, const TreeId& before,
                                         const TreeId& tests_tree) const;

  judge::LocalJudge* judge_;
  std::vector<Request> requests_;
  Graph holders_;  ///< names the tests, so that their files are protected whatever they are called
};

/// The tests that a step has to pass.
Strings required_at(const ChainPlan& plan, std::size_t step);

}  // namespace handoff::tasks
