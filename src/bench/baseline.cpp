#include "bench/baseline.hpp"

#include "core/score.hpp"
#include "sys/error.hpp"
#include "sys/parallel.hpp"

namespace handoff::bench {
namespace {

std::string first_of(const std::vector<TestResult>& failing) {
  return failing.empty() ? "no test was collected" : describe(failing.front(), 600);
}

void judge_reference(judge::LocalJudge& judge, const TreeId& tree, const Graph& graph,
                     Baseline& baseline) {
  const Strings& selectors = judge.environment().settings.suite;
  TestReport report;
  TestReport checkers;
  sys::parallel_for(2, judge.environment().jobs, [&](std::size_t index) {
    if (index == 0) report = judge.ask({tree, {selectors}});
    if (index == 1) checkers = judge::ask_checkers(judge, tree, graph.checkers());
  });
  const SuiteScore suite = score_suite(report, selectors, {});
  const std::string remedy =
      "Install what the project's tests need, or give the task an `image` or a `setup`.";
  for (const auto& handoff : graph.handoffs) {
    if (const auto failing = checkers.failing(handoff.integrated); !failing.empty()) {
      throw EnvironmentError(
          "the task's own reference does not close " + handoff.id + " here: " + first_of(failing),
          remedy);
    }
  }
  if (suite.passed == 0)
    throw EnvironmentError(
        "no test passes on the task's own reference here: " + first_of(suite.failing), remedy);
  if (!suite.holds()) {
    baseline.notes.push_back(
        "The task's own reference fails " + counted(suite.failing.size(), "test") +
        " here, so success may be out of reach: " + first_line(first_of(suite.failing)));
  }
  baseline.expected = passing_tests(report, selectors);
}

}  // namespace

Baseline take_baseline(judge::LocalJudge& judge, const judge::Protection& protection,
                       const tasks::TaskSource& source, const Graph& graph) {
  const judge::TestEnvironment& environment = judge.environment();
  Baseline baseline{.base = source.base,
                    .sandbox = std::string(to_string(environment.sandbox.isolation)),
                    .image = environment.sandbox.image,
                    .command = environment.settings.command,
                    .notes = source.notes};
  // The reference first: if the runner starts there, a base on which it cannot is the task's doing.
  if (!source.reference_tree.empty())
    judge_reference(judge, protection.apply(source.reference_tree).tree, graph, baseline);

  const Strings selectors = graph.handoffs.empty() ? environment.settings.suite : graph.checkers();
  const TestReport base = judge.ask({source.store.tree_of(source.base), {selectors}});
  if (source.reference_tree.empty() && !base.faults().empty()) {
    baseline.notes.push_back(
        "With no reference, it is not known whether the task or this machine causes this on the "
        "base: " +
        first_line(first_of({as_result(base.faults().front())})));
  }
  append(baseline.notes, judge.notes());
  baseline.test_runs = judge.test_runs();
  return baseline;
}

}  // namespace handoff::bench
