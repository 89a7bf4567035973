#include "tasks/hidden_tests.hpp"

#include <algorithm>
#include <set>

#include "core/paths.hpp"
#include "core/score.hpp"
#include "runners/runner.hpp"
#include "syntax/language.hpp"
#include "sys/parallel.hpp"

namespace handoff::tasks {
namespace {

/// Rust's unit tests cannot be hidden without the code around them.
bool lies_in_source(const std::string& selector, const std::string& runner) {
  return runners::runner_named(runner).has_tests_in_source &&
         syntax::is_source(location_of(selector)) &&
         !any_covers(runners::runner_named(runner).test_files, location_of(selector));
}

/// The passing tests that are new since `before`, and have the name of one that is gone.
Strings new_homes(const std::vector<TestResult>& lost, const TestReport& report,
                  const Strings& before) {
  const auto last_name = [](const std::string& id) {
    return id.substr(without_case(id).rfind(':') + 1);
  };
  std::set<std::string> names;
  for (const auto& test : lost) {
    if (test.outcome == Outcome::missing) names.insert(last_name(test.id));
  }
  Strings found = passing_tests(report, {});
  std::erase_if(found, [&](const auto& id) {
    return !names.contains(last_name(id)) || std::ranges::binary_search(before, id);
  });
  return found;
}

}  // namespace

HiddenTests::HiddenTests(judge::LocalJudge& judge, std::vector<Request> requests)
    : judge_(&judge), requests_(std::move(requests)) {
  for (const auto& request : requests_) holders_.handoffs.push_back({.integrated = request.tests});
}

TreeId HiddenTests::with_tests(const TreeId& tree, const TreeId& tests_tree) const {
  const judge::TestEnvironment& environment = judge_->environment();
  TestSettings settings = environment.settings;
  std::erase_if(settings.suite,
                [&](const auto& each) { return lies_in_source(each, settings.runner); });
  return judge::Protection(environment.store, tests_tree, settings, holders_,
                           judge::Protection::Reach::suite)
      .apply(tree)
      .tree;
}

TestReport HiddenTests::ask(const TreeId& tree, std::size_t step, bool fresh) const {
  Strings hidden;
  for (const auto& request : std::span(requests_).first(step + 1)) append(hidden, request.tests);

  return ask_suite(*judge_, tree, judge_->environment().settings.suite, distinct(hidden), fresh)
      .combined();
}

/// A reference need not repeat the files of earlier requests' tests. They are put back, unless
/// that does harm, as a test that has moved to another file of a Go package would.
TreeId HiddenTests::with_earlier_files(const TaskSource& source, std::size_t step) const {
  const git::Store& store = judge_->environment().store;
  const TreeId& reference = source.request_trees.at(step);
  std::map<std::string, git::Entry> absent;
  const Strings present = git::paths_of(store.list(reference));
  for (std::size_t earlier = 0; earlier < step; ++earlier) {
    const Strings locations = locations_of(requests_[earlier].tests);
    if (std::ranges::all_of(locations, [&](const auto& path) { return has(present, path); }))
      continue;
    for (const auto& entry : store.changes(reference, source.request_trees[earlier])) {
      if (has(locations, entry.path) && !has(present, entry.path)) absent[entry.path] = entry;
    }
  }
  std::vector<git::Entry> entries;
  for (const auto& [path, entry] : absent) entries.push_back(entry);
  const TreeId fuller = store.edit(reference, entries);
  if (fuller == reference) return reference;
  return not_passing(ask(fuller, step), passing_tests(ask(reference, step), {})).empty()
             ? fuller
             : reference;
}

std::string HiddenTests::problem_with(std::size_t step, const TreeId& before,
                                      const TreeId& tests_tree) const {
  const Strings& selectors = requests_[step].tests;
  const TestReport solved = ask(tests_tree, step);
  for (const auto& selector : selectors) {
    if (lies_in_source(selector, judge_->environment().settings.runner))
      return "its test " + selector + " lies in a source file, and so cannot be hidden";
    const std::vector<TestResult> results = solved.select(selector);
    auto bad = std::ranges::find_if(results, &TestResult::breaks_suite);
    if (std::ranges::none_of(results, &TestResult::passed)) bad = results.begin();
    if (bad != results.end())
      return "its tests do not pass on its reference: " + first_line(describe(*bad, 300));
  }
  const TestReport unsolved = ask(with_tests(before, tests_tree), step);
  return not_passing(unsolved, passing_tests(solved, selectors)).empty()
             ? "its tests already pass before it"
             : "";
}

ChainPlan HiddenTests::plan(const TaskSource& source, Strings& problems) const {
  const judge::TestEnvironment& environment = judge_->environment();
  const TreeId base = environment.store.tree_of(source.base);
  ChainPlan plan{.steps = std::vector<PlannedStep>(requests_.size())};
  // A reference first: if the runner starts there, a tree on which it cannot is the task's doing.
  (void)ask(source.request_trees.at(0), 0);
  plan.base_suite =
      passing_tests(judge_->ask({base, {environment.settings.suite}}), environment.settings.suite);

  Strings found(requests_.size());
  std::vector<TestReport> solved(requests_.size());
  sys::parallel_for(requests_.size(), environment.jobs, [&](std::size_t step) {
    PlannedStep& planned = plan.steps[step];
    planned.tests_tree = with_earlier_files(source, step);
    planned.solution_tree = with_tests(source.request_trees[step], base);
    solved[step] = ask(planned.tests_tree, step);
    planned.own = passing_tests(solved[step], requests_[step].tests);
    found[step] =
        problem_with(step, step == 0 ? base : source.request_trees[step - 1], planned.tests_tree);
  });
  for (std::size_t step = 0; step < requests_.size(); ++step) {
    if (!found[step].empty())
      problems.push_back("request '" + requests_[step].id + "': " + found[step]);
    const std::vector<TestResult> lost = not_passing(solved[step], required_at(plan, step));
    for (const auto& test : lost) plan.steps[step].retired.push_back(test.id);
    plan.steps[step].moved = new_homes(
        lost, solved[step], step == 0 ? plan.base_suite : passing_tests(solved[step - 1], {}));
  }
  return plan;
}

Strings required_at(const ChainPlan& plan, std::size_t step) {
  std::set<std::string> ids(plan.base_suite.begin(), plan.base_suite.end());
  for (const auto& each : std::span(plan.steps).first(step + 1))
    for (const auto* list : {&each.own, &each.moved}) ids.insert(list->begin(), list->end());
  for (const auto& id : plan.steps.at(step).retired) ids.erase(id);
  return {ids.begin(), ids.end()};
}

}  // namespace handoff::tasks
