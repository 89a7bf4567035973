#include "chain/hidden_examiner.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "core/score.hpp"
#include "runners/runner.hpp"

namespace handoff::chain {

namespace {

/// Keeps the failures that `repeat` has too.
void confirm_failures(StepJudged& judged, const TestReport& repeat) {
  std::erase_if(judged.failing, [&](const TestResult& test) {
    if (!repeat.passed(test.id)) return false;
    judged.notes.push_back("Flaky, and counted as passing: " + test.id);
    return true;
  });
}

}  // namespace

StepJudged HiddenExaminer::operator()(std::size_t step, const CommitId& origin,
                                      const Artifact& artifact) const {
  const git::Store& store = judge_->environment().store;
  const PlannedStep& planned = plan_->steps.at(step);
  const int runs_before = judge_->test_runs();
  const TreeId left = store.tree_of(artifact.commit);
  const Strings required = tasks::required_at(*plan_, step);
  StepJudged judged{.tree = tests_->with_tests(left, planned.tests_tree),
                    .required = required.size()};
  judged.failing = not_passing(tests_->ask(judged.tree, step), required);

  const TreeId found = tests_->with_tests(store.tree_of(origin), planned.tests_tree);
  if (!judged.passed() && found != judged.tree) {
    confirm_failures(judged, tests_->ask(judged.tree, step, true));
    judged.broken = broken_by(judged, step, store.tree_of(origin), left);
  }
  judged.request_passes = std::ranges::none_of(
      judged.failing, [&](const TestResult& test) { return has(planned.own, test.id); });
  if (artifact.turn.phase == phase::work) judged.own_tests_pass = run_own_tests(origin, left);
  judged.test_runs = judge_->test_runs() - runs_before;
  return judged;
}

/// The tests change from step to step, so both trees are judged by the same ones: this step's, or
/// where those cannot load without its work, the last step's.
Strings HiddenExaminer::broken_by(const StepJudged& judged, std::size_t step, const TreeId& origin,
                                  const TreeId& left) const {
  const PlannedStep& planned = plan_->steps.at(step);
  const std::size_t last = step == 0 ? 0 : step - 1;
  Strings earlier = step == 0 ? plan_->base_suite : tasks::required_at(*plan_, last);
  append(earlier, planned.moved);
  const TestReport before = tests_->ask(tests_->with_tests(origin, planned.tests_tree), step);
  const TreeId& last_tests = step == 0 ? origin : plan_->steps[last].tests_tree;
  const auto passed_by_last_tests = [&](const TreeId& tree, const std::string& id) {
    return tests_->ask(tests_->with_tests(tree, last_tests), last).passed(id);
  };
  Strings broken;
  for (const auto& test : judged.failing) {
    if (!has(earlier, test.id)) continue;
    const bool cannot_load = before.select(test.id).front().outcome == Outcome::unloadable;
    if (cannot_load ? passed_by_last_tests(origin, test.id) && !passed_by_last_tests(left, test.id)
                    : before.passed(test.id))
      broken.push_back(test.id);
  }
  return broken;
}

/// The test files that the agent added or changed, as it left them. Nothing if it touched none.
std::optional<bool> HiddenExaminer::run_own_tests(const CommitId& origin,
                                                  const TreeId& tree) const {
  const runners::Runner& runner = runners::runner_of(judge_->environment().settings);
  Strings selectors;
  for (const auto& [mode, id, path] : judge_->environment().store.changes(origin, tree)) {
    if (mode == git::absent_mode || !any_covers(runner.test_files, path)) continue;
    selectors.push_back(runner.selector_for(path));
  }
  if (selectors.empty()) return std::nullopt;
  const TestReport report = judge_->ask({tree, {distinct(selectors)}});
  const SuiteScore own = score_suite(report, selectors, {});
  const bool any_fails = std::ranges::any_of(
      own.failing, [](const TestResult& test) { return test.outcome != Outcome::missing; });
  if (!any_fails && own.passed == 0) return std::nullopt;
  return !any_fails;
}

}  // namespace handoff::chain
