#include "merges/bisector.hpp"

#include <algorithm>

#include "core/score.hpp"

namespace handoff::merges {
namespace {

/// A suspect must fail this often, and each control pass as often. A test that fails at random gets
/// through that less than once in a thousand times.
constexpr int confirmations = 5;
/// The same odds for a failure that comes and goes: this many of them, with none on the control.
constexpr int telling_failures = 10;
constexpr int longest_watch = 40;
constexpr int tries_when_intermittent = 12;
/// Bounds the search for further causes of one failure.
constexpr std::size_t most_searches = 200;

Selection selection_of(const std::map<FailureKey, TestResult>& failures) {
  Selection selection;
  for (const auto& [check, failure] : failures) selection.selectors.push_back(check.selector);
  return selection;
}

/// A case that is not there when it is asked for again has a random id. Its test stands for it.
void widen_unstable_ids(std::map<FailureKey, TestResult>& failures, const TestReport& rerun) {
  std::map<FailureKey, TestResult> widened;
  for (const auto& [check, failure] : failures) {
    const std::string test = without_case(check.selector);
    const bool unstable = check.kind == FailureKey::Kind::exact && test != check.selector &&
                          rerun.select(check.selector).front().outcome == Outcome::missing;
    widened.emplace(unstable ? FailureKey{test, FailureKey::Kind::cases} : check, failure);
  }
  failures = std::move(widened);
}

}  // namespace

std::optional<TestResult> FailureKey::failure_in(const TestReport& report) const {
  for (const auto& result : report.select(selector)) {
    const bool is_test = report.tests().contains(result.id);
    const bool broken = result.breaks_suite() && (is_test || result.outcome != Outcome::missing);
    const bool is_it = result.id == selector || (kind == Kind::cases && is_test);
    if (kind == Kind::checker ? !result.passed() : broken && is_it) return result;
  }
  return std::nullopt;
}

Bisector::Bisector(MergeSet& set, judge::Judge& judge, Strings suite, const Graph& graph)
    : set_(&set), judge_(&judge), suite_(std::move(suite)) {
  for (const auto& handoff : graph.handoffs) append(checkers_, handoff.integrated);
  checkers_ = distinct(checkers_);
  const judge::SuiteAnswer& base = answer_for({});
  for (const auto& [check, failure] : failures_in(base)) already_failing_.push_back(failure);
  for (const auto& checker : checkers_) {
    if (base.checkers.failing({&checker, 1}).empty()) required_.push_back(checker);
  }
}

const judge::SuiteAnswer& Bisector::answer_for(const Group& group) {
  if (!answers_.contains(group))
    answers_[group] = judge::ask_suite(*judge_, set_->tree_of(group), suite_, checkers_);
  return answers_.at(group);
}

std::map<FailureKey, TestResult> Bisector::failures_in(const judge::SuiteAnswer& answer) const {
  std::map<FailureKey, TestResult> found;
  const auto take = [&](const TestReport& report, const std::vector<TestResult>& failing) {
    for (const auto& result : failing) {
      const FailureKey check{result.id};
      if (check.failure_in(report)) found.emplace(check, result);
    }
  };
  take(answer.suite, score_suite(answer.suite, suite_, {}).failing);
  take(answer.checkers, answer.checkers.failing(checkers_));
  for (const auto& checker : required_) {
    const FailureKey check{checker, FailureKey::Kind::checker};
    const auto failure = check.failure_in(answer.checkers);
    if (failure && failure->outcome <= Outcome::missing) found.emplace(check, *failure);
  }
  return found;
}

const TestReport& Bisector::repeat(const Group& group, const Selection& selection, int number) {
  const std::tuple key(set_->tree_of(group), selection.selectors, number);
  if (!repeats_.contains(key))
    repeats_[key] = judge_->ask({set_->tree_of(group), selection, number > 0});
  return repeats_.at(key);
}

Tally Bisector::tally(const FailureKey& check, const Group& group, const Selection& selection,
                      int runs) {
  Tally counted{.runs = runs};
  for (int number = 1; number <= runs; ++number)
    counted.failed += check.failure_in(repeat(group, selection, number)) ? 1 : 0;
  return counted;
}

bool Bisector::always_fails(const FailureKey& check, const Group& group, const Selection& selection,
                            int runs) {
  for (int number = 1; number <= runs; ++number) {
    if (!check.failure_in(repeat(group, selection, number))) return false;
  }
  return true;
}

bool Bisector::fails(const FailureKey& check, const Group& group, const Probe& probe) {
  for (int number = 0; number < probe.tries && set_->merges(group); ++number) {
    if (check.failure_in(repeat(group, probe.selection, number))) return true;
  }
  return false;
}

void Bisector::drop_those_of_the_base(std::map<FailureKey, TestResult>& failures) {
  const judge::SuiteAnswer& base = answer_for({});
  std::erase_if(failures, [&](const auto& each) {
    const FailureKey& check = each.first;
    if (check.kind == FailureKey::Kind::checker ||
        !(check.failure_in(base.suite) || check.failure_in(base.checkers)))
      return false;
    // It may be news all the same: a test that fails, in a file that the base cannot load.
    if (check.kind == FailureKey::Kind::exact &&
        std::ranges::count(already_failing_, check.selector, &TestResult::id) == 0)
      already_failing_.push_back(each.second);
    return true;
  });
}

std::vector<Group> Bisector::examine(const Group& group) {
  if (const auto known = examined_.find(group); known != examined_.end()) return known->second;
  std::map<FailureKey, TestResult> failures = failures_in(answer_for(group));
  drop_those_of_the_base(failures);
  if (!failures.empty()) widen_unstable_ids(failures, repeat(group, selection_of(failures), 0));
  drop_those_of_the_base(failures);
  const Selection narrow = selection_of(failures);

  std::set<Group> inside;
  for (const auto& [check, failure] : failures) {
    for (auto& cause : explain(check, failure, group, narrow)) inside.insert(std::move(cause));
  }
  return examined_[group] = {inside.begin(), inside.end()};
}

std::vector<Group> Bisector::confirmed_causes(const FailureKey& check, const TestResult& failure,
                                              const Group& group, const Probe& probe) {
  std::set<Group> found;
  std::set<Group> tried;
  find_smallest(check, group, probe, found, tried);
  std::vector<Group> confirmed;
  for (const auto& suspect : found) {
    if (confirm(check, failure, suspect, probe)) confirmed.push_back(suspect);
  }
  return confirmed;
}

bool Bisector::is_intermittent(const FailureKey& check, const Group& group, const Selection& narrow,
                               Tally& seen) {
  const auto is_steady_on_base = [&] { return tally(check, {}, narrow, seen.runs).failed == 0; };
  while (seen.failed > 0 && seen.failed < telling_failures && seen.runs < longest_watch &&
         is_steady_on_base()) {
    seen = tally(check, group, narrow, seen.runs + 1);
  }
  return seen.failed >= telling_failures && is_steady_on_base();
}

std::vector<Group> Bisector::explain(const FailureKey& check, const TestResult& failure,
                                     const Group& group, const Selection& narrow) {
  const auto search = [&](const Probe& probe) {
    return confirmed_causes(check, failure, group, probe);
  };
  if (auto found = search({narrow}); !found.empty()) return found;

  // It may need the company of other tests. So before it is called flaky, it is run as it first
  // was.
  const Selection first =
      check.failure_in(answer_for(group).suite) && check.kind != FailureKey::Kind::checker
          ? Selection{suite_}
          : Selection{checkers_};
  Tally seen = tally(check, group, narrow, confirmations);
  const bool is_steady_alone = seen.failed == 0 || seen.failed == seen.runs;
  if (is_steady_alone && always_fails(check, group, first, 1)) {
    if (auto found = search({first}); !found.empty()) return found;
    // No smaller cause holds up. But what fails every time, and never on the base, cannot land.
    if (always_fails(check, group, first, confirmations) &&
        tally(check, {}, first, confirmations).failed == 0) {
      return hold_back(check, failure, group, {confirmations, confirmations});
    }
  }

  // Passing on a retry does not clear it.
  if (is_intermittent(check, group, narrow, seen)) {
    if (auto found = search({narrow, tries_when_intermittent}); !found.empty()) return found;
  }
  // Flaky means that it was seen to pass here. One that could not be found again is not cleared.
  const auto is_found_by = [&](const Selection& selection) {
    return repeat(group, selection, 1).select(check.selector).front().outcome != Outcome::missing;
  };
  if (failure.outcome != Outcome::unloadable && contains(check.selector, "::") &&
      !is_found_by(narrow) && !is_found_by(first))
    return hold_back(check, failure, group, {1, 1});
  flaky_[check.selector] = {seen.failed + 1, seen.runs + 1};
  return {};
}

std::vector<Group> Bisector::hold_back(const FailureKey& check, const TestResult& failure,
                                       const Group& group, Tally seen) {
  causes_.try_emplace(group, Cause{{}, true, seen, {0, seen.runs}}).first->second.failures[check] =
      failure;
  return {group};
}

/// One test can have several causes. Each is found in a group that lacks a member of every other.
void Bisector::find_smallest(const FailureKey& check, const Group& group, const Probe& probe,
                             std::set<Group>& found, std::set<Group>& tried) {
  if (group.empty() || tried.size() >= most_searches || !tried.insert(group).second) return;
  const auto known = std::ranges::find_if(
      found, [&](const Group& cause) { return std::ranges::includes(group, cause); });
  if (known == found.end() && !fails(check, group, probe)) return;
  const Group cause =
      known != found.end() ? *known : *found.insert(shrink(check, group, probe)).first;
  for (const std::size_t member : cause)
    find_smallest(check, without(group, member), probe, found, tried);
}

/// Drops ever smaller runs of members while it still fails, until not one more can go.
Group Bisector::shrink(const FailureKey& check, Group group, const Probe& probe) {
  for (std::size_t size = (group.size() + 1) / 2; group.size() > 1; size = (size + 1) / 2) {
    const std::size_t before = group.size();
    for (std::size_t at = 0; at < group.size();) {
      Group rest = group;
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(at),
                 rest.begin() + static_cast<std::ptrdiff_t>(std::min(at + size, rest.size())));
      if (!rest.empty() && fails(check, rest, probe)) {
        group = std::move(rest);
      } else {
        at += size;
      }
    }
    if (size == 1 && group.size() == before) break;
  }
  // A collision fails on none of its parts. One that needs a partner can hide from the steps above.
  for (const std::size_t member : group.size() > 2 ? group : Group{}) {
    if (fails(check, {member}, probe)) return {member};
  }
  return group;
}

bool Bisector::confirm(const FailureKey& check, const TestResult& failure, const Group& suspect,
                       const Probe& probe) {
  if (causes_.contains(suspect) && causes_[suspect].failures.contains(check)) return true;
  const bool intermittent = probe.tries > 1;
  Tally own;
  while (own.failed < (intermittent ? telling_failures : confirmations)) {
    if (intermittent ? own.runs == 2 * longest_watch : own.failed < own.runs) return false;
    own = tally(check, suspect, probe.selection, own.runs + 1);
  }
  Tally controls;
  for (const std::size_t member : suspect) {
    const Group control = without(suspect, member);
    if (set_->merges(control) && tally(check, control, probe.selection, own.runs).failed > 0)
      return false;
    controls.runs += own.runs;
  }
  Cause& cause = causes_.try_emplace(suspect, Cause{{}, intermittent, own, controls}).first->second;
  if (!intermittent) cause = {std::move(cause.failures), false, own, controls};
  cause.failures[check] =
      check.failure_in(repeat(suspect, probe.selection, own.runs)).value_or(failure);
  return true;
}

bool Bisector::fails_as_known(const Group& group) {
  std::set<FailureKey> checks;
  Selection selection;
  for (const auto& [suspect, cause] : causes_) {
    if (!std::ranges::includes(group, suspect)) continue;
    if (cause.intermittent || suspect == group) return true;
    for (const auto& [check, failure] : cause.failures) {
      if (checks.insert(check).second) selection.selectors.push_back(check.selector);
    }
  }
  return std::ranges::any_of(
      checks, [&](const FailureKey& check) { return fails(check, group, {selection}); });
}

bool Bisector::mends(const Group& cause, const Group& group) {
  const TestReport& report = repeat(group, selection_of(causes_.at(cause).failures), 0);
  return std::ranges::none_of(causes_.at(cause).failures, [&](const auto& each) {
    return each.first.failure_in(report) ||
           std::ranges::none_of(report.select(each.first.selector), &TestResult::passed);
  });
}

}  // namespace handoff::merges
