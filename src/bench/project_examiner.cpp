#include "bench/project_examiner.hpp"

#include <algorithm>
#include <set>

#include "core/score.hpp"
#include "judge/protection.hpp"
#include "sys/error.hpp"

namespace handoff::bench {
namespace {

/// With no failing test to name, a step is refused under this one.
constexpr auto whole_step = "the step";

Strings ids_of(const std::vector<TestResult>& tests) {
  Strings ids;
  for (const auto& test : tests) ids.push_back(test.id);
  return ids;
}

/// The tests that passed and are gone. A renamed test is one too, but another then appears.
std::vector<TestResult> vanished(const TestReport& before, const TestReport& after,
                                 const Strings& suite) {
  std::vector<TestResult> gone = not_passing(after, passing_tests(before, suite));
  std::erase_if(gone, [](const auto& test) { return test.outcome != Outcome::missing; });
  for (auto& test : gone) test.message = "It passed before, and is gone.";
  return gone;
}

}  // namespace

judge::SuiteAnswer ProjectExaminer::ask(const std::string& tree, bool fresh) const {
  return judge::ask_suite(*judge_, tree, judge_->site().settings.suite, graph_.checkers(), fresh);
}

Strings ProjectExaminer::look_at_start(const std::string& tree) const {
  const judge::SuiteAnswer answer = ask(tree);
  const SuiteScore suite = score_suite(answer.suite, judge_->site().settings.suite, {});
  Strings excused = ids_of(suite.failing);
  for (const auto& handoff : graph_.handoffs) {
    if (!state_of(handoff, answer.checkers).integrated)
      excused.push_back("the handoff " + handoff.id);
  }
  if (suite.passed == 0 && !suite.failing.empty() &&
      std::ranges::all_of(suite.failing,
                          [](auto& test) { return test.outcome == Outcome::unloadable; })) {
    throw EnvironmentError("the suite does not load, so it could verify nothing. " +
                               excused.front() + ": " + head(suite.failing.front().message, 600),
                           "Make `handoff check HEAD` run the tests first.");
  }
  if (excused.empty()) return {};
  return {"These failed before the chain began, and count only once they have passed: " +
          head(join(excused, ", "), 400)};
}

std::vector<TestResult> ProjectExaminer::new_failures(const judge::SuiteAnswer& before,
                                                      const judge::SuiteAnswer& after) const {
  const Strings& suite = judge_->site().settings.suite;
  const Strings passed = passing_tests(before.suite, suite);
  const SuiteScore now = score_suite(after.suite, suite, {});
  const Strings excused = ids_of(score_suite(before.suite, suite, {}).failing);
  std::vector<TestResult> failing = now.failing;
  std::erase_if(failing, [&](const TestResult& test) { return has(excused, test.id); });
  for (const auto& test : not_passing(after.suite, passed)) {
    if (test.outcome != Outcome::missing) failing.push_back(test);  // a new skip, too
  }
  const auto gone = vanished(before.suite, after.suite, suite);
  if (gone.size() > not_passing(before.suite, passing_tests(after.suite, suite)).size())
    failing.insert(failing.end(), gone.begin(), gone.end());

  for (const auto& handoff : graph_.handoffs) {
    if (!state_of(handoff, before.checkers).integrated) continue;
    for (auto& test : after.checkers.failing(handoff.integrated)) {
      test.message = "It opens the handoff " + handoff.id + ". " + test.message;
      failing.insert(failing.begin(), test);
    }
  }
  std::set<std::string> seen;
  std::erase_if(failing, [&](const TestResult& test) { return !seen.insert(test.id).second; });
  if (failing.empty() && now.passed == 0)
    failing.push_back(
        {whole_step, Outcome::missing, "No test passes, so nothing verifies the work."});
  return failing;
}

/// As `check --trust` does: a handoff has to hold with the tests that it had before.
void ProjectExaminer::add_changed_contracts(const std::string& origin_tree,
                                            StepJudged& judged) const {
  const judge::Site& site = judge_->site();
  const std::string guarded = judge::Protection(site.store, origin_tree, site.settings, graph_,
                                                judge::Protection::Reach::checkers)
                                  .apply(judged.tree)
                                  .tree;
  if (guarded == judged.tree) return;
  const TestReport report = judge::ask_checkers(*judge_, guarded, graph_.checkers());
  const TestReport before = ask(origin_tree).checkers;
  for (const auto& handoff : graph_.handoffs) {
    if (has(accepted_, handoff.id) || !state_of(handoff, before).integrated) continue;
    for (auto& test : report.failing(handoff.integrated)) {
      test.message = "It fails as it was written before, so the contract of " + handoff.id +
                     " has changed. " + test.message;
      judged.failing.push_back(test);
    }
  }
}

StepJudged ProjectExaminer::operator()(std::size_t /*step*/, const std::string& origin,
                                       const Artifact& artifact) const {
  const git::Store& store = judge_->site().store;
  const std::string origin_tree = store.tree_of(origin);
  StepJudged judged{.tree = store.tree_of(artifact.commit)};
  // A green suite says nothing of work that was never done.
  if (artifact.stop_reason != stop::finished) {
    judged.failing = {
        {whole_step, Outcome::failed, "The agent did not finish: " + artifact.stop_reason + "."}};
    return judged;
  }
  if (judged.tree == origin_tree) {
    judged.failing = {{whole_step, Outcome::missing, "The agent changed nothing."}};
    return judged;
  }
  const int runs_before = judge_->test_runs();
  const judge::SuiteAnswer before = ask(origin_tree);
  const judge::SuiteAnswer after = ask(judged.tree);
  judged.required = after.suite.tests().size();
  judged.failing = new_failures(before, after);
  if (!judged.passed()) {
    const Strings first =
        ids_of(std::exchange(judged.failing, new_failures(before, ask(judged.tree, true))));
    if (judged.passed())
      judged.notes.push_back("Flaky, and counted as passing: " + head(join(first, ", "), 400));
  }
  if (judged.passed()) add_changed_contracts(origin_tree, judged);
  for (const auto& test : judged.failing) {
    if (before.suite.passed(test.id)) judged.broken.push_back(test.id);
  }
  if (const auto gone = vanished(before.suite, after.suite, judge_->site().settings.suite);
      judged.passed() && !gone.empty()) {
    judged.notes.push_back("Request " + artifact.turn.unit + " removed or renamed these tests: " +
                           head(join(ids_of(gone), ", "), 400));
  }
  judged.request_passes = judged.passed();
  judged.test_runs = judge_->test_runs() - runs_before;
  return judged;
}

}  // namespace handoff::bench
