#include "bench/hidden_examiner.hpp"

#include <algorithm>
#include <set>

#include "core/paths.hpp"
#include "core/score.hpp"
#include "runners/runner.hpp"

namespace handoff::bench {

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

StepJudged HiddenExaminer::operator()(std::size_t step, const std::string& origin,
                                      const Artifact& artifact) const {
  const git::Store& store = judge_->site().store;
  const PlannedStep& planned = plan_->steps.at(step);
  const int runs_before = judge_->test_runs();
  const std::string left = store.tree_of(artifact.commit);
  const Strings required = judge::required_at(*plan_, step);
  StepJudged judged{.tree = tests_->with_tests(left, planned.tests_tree),
                    .required = required.size()};
  judged.failing = not_passing(tests_->ask(judged.tree, step), required);

  const std::string found = tests_->with_tests(store.tree_of(origin), planned.tests_tree);
  if (!judged.passed() && found != judged.tree) {
    confirm_failures(judged, tests_->ask(judged.tree, step, true));
    // The tests change from step to step, so only this step's can show what its work broke.
    const TestReport before = tests_->ask(found, step);
    const std::set<std::string> protected_tests = [&] {
      const Strings earlier = step == 0 ? plan_->base_suite : judge::required_at(*plan_, step - 1);
      return std::set(earlier.begin(), earlier.end());
    }();
    for (const auto& test : judged.failing) {
      if (before.passed(test.id) && protected_tests.contains(test.id))
        judged.broken.push_back(test.id);
    }
  }
  judged.request_passes = std::ranges::none_of(
      judged.failing, [&](const TestResult& test) { return has(planned.own, test.id); });
  if (artifact.turn.phase == phase::work) judged.own_tests_pass = run_own_tests(origin, left);
  judged.test_runs = judge_->test_runs() - runs_before;
  return judged;
}

/// The test files that the agent added or changed, as it left them. Nothing if it touched none.
std::optional<bool> HiddenExaminer::run_own_tests(const std::string& origin,
                                                  const std::string& tree) const {
  const std::string& runner = judge_->site().settings.runner;
  Strings selectors;
  for (const auto& [mode, id, path] : judge_->site().store.changes(origin, tree)) {
    if (mode == git::absent_mode || !any_covers(runners::runner_named(runner).test_files, path))
      continue;
    // Go names its tests by folder, and Java by class.
    selectors.push_back(runner == "go" ? parent_of(path) : runner == "maven" ? "." : path);
  }
  if (selectors.empty()) return std::nullopt;
  const TestReport report = judge_->ask({tree, {distinct(selectors)}});
  const SuiteScore own = score_suite(report, selectors, {});
  const bool any_fails = std::ranges::any_of(
      own.failing, [](const TestResult& test) { return test.outcome != Outcome::missing; });
  if (!any_fails && own.passed == 0) return std::nullopt;
  return !any_fails;
}

}  // namespace handoff::bench
