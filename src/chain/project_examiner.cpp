#include "chain/project_examiner.hpp"

#include <algorithm>
#include <set>

#include "core/score.hpp"
#include "judge/protection.hpp"
#include "sys/error.hpp"

namespace handoff::chain {
namespace {

/// With no failing test to name, a step is refused under this one.
TestResult refusal(const std::string& reason) { return {"as a whole", Outcome::failed, reason}; }

Strings ids_of(const std::vector<TestResult>& tests) {
  Strings ids;
  for (const auto& test : tests) ids.push_back(test.id);
  return ids;
}

std::string last_words_in(const record::RunFolder& folder, const TurnId& turn) {
  constexpr std::size_t limit = 600;
  return trim(tail(trim(sys::read_untrusted(folder.reply(turn.name)).value_or("")), limit) + "\n" +
              tail(trim(sys::read_untrusted(folder.log(turn.name)).value_or("")), limit));
}

/// `repeat`, with each test that passed in `first` as passing.
TestReport best_of(const TestReport& first, const TestReport& repeat, Strings& flaky) {
  TestReport best(repeat.separators());
  for (const auto& [id, result] : repeat.tests()) {
    if (first.tests().contains(id) && first.passed(id) != result.passed()) flaky.push_back(id);
    best.add(first.passed(id) ? first.tests().at(id) : result);
  }
  for (const auto& fault : repeat.faults()) best.add_fault(fault);
  return best;
}

}  // namespace

const judge::SuiteAnswer& ProjectExaminer::ask(const TreeId& tree) {
  if (answers_.contains(tree)) return answers_.at(tree);
  judge::SuiteAnswer answer = judge::ask_suite(*judge_, tree, suite(), graph_.checkers());
  if (answer.suite.has_failure() || answer.checkers.has_failure()) {
    const judge::SuiteAnswer repeat =
        judge::ask_suite(*judge_, tree, suite(), graph_.checkers(), true);
    answer = {best_of(answer.suite, repeat.suite, flaky_),
              best_of(answer.checkers, repeat.checkers, flaky_)};
  }
  return answers_[tree] = std::move(answer);
}

void ProjectExaminer::require_tests_to_load(const TreeId& tree) {
  const SuiteScore score = score_suite(ask(tree).suite, suite(), {});
  if (score.collected > 0 || score.failing.empty()) return;
  throw EnvironmentError("the suite does not load, so it could verify nothing. " +
                             score.failing.front().id + ": " +
                             head(score.failing.front().message, 600),
                         "Make `handoff check HEAD` run a test first.");
}

Strings ProjectExaminer::left_unverified(const TreeId& tree) {
  const judge::SuiteAnswer& answer = ask(tree);
  Strings excused = ids_of(score_suite(answer.suite, suite(), {}).failing);
  for (const auto& handoff : graph_.handoffs) {
    if (!state_of(handoff, answer.checkers).integrated)
      excused.push_back("the handoff " + handoff.id);
  }
  Strings notes;
  if (!excused.empty())
    notes.push_back("These still fail, as they did before the chain began: " +
                    head(join(excused, ", "), 400));
  if (!flaky_.empty())
    notes.push_back("Flaky, and counted as passing: " + head(join(distinct(flaky_), ", "), 400));
  if (judge_->environment().store.read(tree, ".gitmodules"))
    notes.emplace_back(
        "Submodules are empty in an agent's workspace, and nothing written there is kept.");
  return notes;
}

std::vector<TestResult> ProjectExaminer::new_failures(const TreeId& origin, const TreeId& tree) {
  const judge::SuiteAnswer& before = ask(origin);
  const judge::SuiteAnswer& after = ask(tree);
  std::vector<TestResult> failing;
  for (const auto& handoff : graph_.handoffs) {
    if (!state_of(handoff, before.checkers).integrated) continue;
    for (const auto& test : after.checkers.failing(handoff.integrated))
      failing.push_back(
          {test.id, test.outcome, "It opens the handoff " + handoff.id + ". " + test.message});
  }
  const Strings excused = ids_of(score_suite(before.suite, suite(), {}).failing);
  const SuiteScore now = score_suite(after.suite, suite(), {});
  for (const auto& test : now.failing) {
    // A file that could not load excuses the tests in it.
    if (std::ranges::none_of(excused, [&](const auto& each) { return selects(each, test.id); }))
      failing.push_back(test);
  }
  for (const auto& test : not_passing(after.suite, passing_tests(before.suite, suite()))) {
    if (test.outcome != Outcome::missing) failing.push_back(test);  // a new skip, too
  }
  std::set<std::string> seen;
  std::erase_if(failing, [&](const TestResult& test) { return !seen.insert(test.id).second; });
  if (failing.empty() && now.passed == 0)
    failing.push_back(refusal("No test passes, so nothing verifies the work."));
  return failing;
}

/// A handoff has to hold with the tests that it had, as under `check --trust`, and a test that is
/// gone has to be one that would still pass.
void ProjectExaminer::add_what_old_tests_say(const TreeId& origin, StepJudged& judged) {
  const judge::TestEnvironment& environment = judge_->environment();
  const judge::SuiteAnswer& before = ask(origin);
  Strings gone = ids_of(not_passing(ask(judged.tree).suite, passing_tests(before.suite, suite())));
  if (!gone.empty())
    judged.notes.push_back("Removed or renamed on the way: " + head(join(gone, ", "), 400));
  std::erase_if(gone, [&](const auto& id) {
    return !accepted_.empty() && Selection{accepted_}.includes(id);
  });
  if (gone.empty() && graph_.handoffs.empty()) return;
  const auto reach =
      gone.empty() ? judge::Protection::Reach::checkers : judge::Protection::Reach::suite;
  const TreeId with_old_tests =
      judge::Protection(environment.store, origin, environment.settings, graph_, reach)
          .apply(judged.tree)
          .tree;
  const judge::SuiteAnswer& old = ask(with_old_tests);
  for (const auto& test : not_passing(old.suite, gone)) {
    judged.failing.push_back(
        {test.id, test.outcome,
         "It passed before, is gone, and would not pass now. --accept lets a test go. " +
             test.message});
  }
  for (const auto& handoff : graph_.handoffs) {
    if (has(accepted_, handoff.id) || !state_of(handoff, before.checkers).integrated) continue;
    for (const auto& test : old.checkers.failing(handoff.integrated)) {
      judged.failing.push_back({test.id, test.outcome,
                                "It fails as it was written before, so the contract of " +
                                    handoff.id + " has changed. " + test.message});
    }
  }
}

StepJudged ProjectExaminer::examine(const CommitId& origin, const Artifact& artifact,
                                    const record::RunFolder& folder) {
  const git::Store& store = judge_->environment().store;
  const TreeId origin_tree = store.tree_of(origin);
  StepJudged judged{.tree = store.tree_of(artifact.commit)};
  const std::string words = last_words_in(folder, artifact.turn);
  if (artifact.stop_reason == stop::crashed && judged.tree == origin_tree) {
    throw EnvironmentError("the agent exited with " + std::to_string(artifact.exit_code) +
                               " before it changed anything:\n" + words,
                           "See that it runs and is logged in, and add --resume.");
  }
  // A green suite says nothing of work that was never done.
  if (artifact.stop_reason != stop::finished || judged.tree == origin_tree) {
    judged.failing = {refusal((artifact.stop_reason == stop::finished
                                   ? "The agent changed nothing."
                                   : "The agent did not finish: " + artifact.stop_reason + ".") +
                              "\n" + words)};
    return judged;
  }
  const int runs_before = judge_->test_runs();
  judged.failing = new_failures(origin_tree, judged.tree);
  judged.required = ask(judged.tree).suite.tests().size();
  if (judged.passed()) add_what_old_tests_say(origin_tree, judged);
  if (!judged.passed()) judged.notes.clear();
  for (const auto& test : judged.failing) {
    if (ask(origin_tree).suite.passed(test.id)) judged.broken.push_back(test.id);
  }
  judged.request_passes = judged.passed();
  judged.test_runs = judge_->test_runs() - runs_before;
  return judged;
}

}  // namespace handoff::chain
