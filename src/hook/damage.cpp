#include "hook/damage.hpp"

#include <algorithm>
#include <functional>

#include "core/paths.hpp"
#include "judge/protection.hpp"

namespace handoff::hook {
namespace {

/// The handoffs' tests on a change, with its own tests and with the base's, and on the base.
struct Readings {
  TestReport own;
  TestReport trusted;
  TestReport base;
};

/// Tests that the change wrote for a side that it did not touch, and which that side fails. The
/// handoff then waits on that side.
Strings awaited_tests(const Handoff& handoff, const Readings& readings, const Strings& touched) {
  Strings selectors = has(touched, handoff.producer) ? Strings{} : handoff.upstream;
  if (!has(touched, handoff.consumer)) append(selectors, handoff.downstream);
  Strings tests;
  for (const auto& test : readings.own.failing(selectors)) {
    const Outcome as_it_was = readings.trusted.select(test.id).front().outcome;
    if (test.outcome > Outcome::missing &&
        (as_it_was == Outcome::passed || as_it_was == Outcome::missing))
      tests.push_back(test.id);
  }
  return tests;
}

std::optional<BrokenHandoff> breakage_of(const Handoff& handoff, const Readings& readings,
                                         const Strings& touched) {
  if (!readings.base.failing(handoff.integrated).empty() ||
      !awaited_tests(handoff, readings, touched).empty())
    return std::nullopt;
  if (auto failing = readings.own.failing(handoff.integrated); !failing.empty())
    return BrokenHandoff{handoff, std::move(failing)};
  if (auto failing = readings.trusted.failing(handoff.integrated); !failing.empty())
    return BrokenHandoff{handoff, std::move(failing), true};
  return std::nullopt;
}

/// Those that the base does not have, or passes.
std::vector<TestResult> new_failures(std::vector<TestResult> failing, const TestReport& base) {
  std::erase_if(failing, [&](const TestResult& test) {
    const std::vector<TestResult> before = base.select(test.id);
    // A file that no longer loads is excused only if it did not load before.
    return std::ranges::any_of(before, [&](const TestResult& was) {
      return was.id == test.id && was.breaks_suite() && was.outcome != Outcome::missing;
    });
  });
  return failing;
}

/// Tests that are gone or skipped, and would fail as they were written.
std::vector<TestResult> hidden_failures(judge::LocalJudge& judge, const Graph& graph,
                                        const TreeId& base, const TreeId& tree, bool fresh) {
  const judge::TestEnvironment& environment = judge.environment();
  const Selection suite{environment.settings.suite};
  const TestReport before = judge.ask({base, suite, fresh});
  const TestReport after = judge.ask({tree, suite});
  Strings gone;
  for (const auto& test : not_passing(after, passing_tests(before, suite.selectors))) {
    if (test.outcome <= Outcome::missing) gone.push_back(test.id);
  }
  if (gone.empty()) return {};
  const judge::Protection all_tests(environment.store, base, environment.settings, graph,
                                    judge::Protection::Reach::suite);
  std::vector<TestResult> failing =
      not_passing(judge.ask({all_tests.apply(tree).tree, suite, fresh}), gone);
  // When a function is renamed with its tests, their old file cannot load, and has no fewer now.
  const auto is_renamed = [&](const TestResult& test) {
    const Strings file{location_of(test.id)};
    return test.outcome == Outcome::unloadable &&
           passing_tests(after, file).size() >= passing_tests(before, file).size();
  };
  std::erase_if(failing, [&](const TestResult& test) {
    return test.outcome <= Outcome::missing || is_renamed(test);
  });
  return failing;
}

bool lists(const std::vector<TestResult>& tests, const TestResult& test) {
  return std::ranges::count(tests, test.id, &TestResult::id) > 0;
}

/// What `failures` gives, and gives again when it runs the tests afresh.
std::vector<TestResult> confirmed(const std::function<std::vector<TestResult>(bool)>& failures,
                                  const Strings& accounted_for) {
  std::vector<TestResult> failing = failures(false);
  std::erase_if(failing, [&](const TestResult& test) { return has(accounted_for, test.id); });
  if (failing.empty()) return {};
  const std::vector<TestResult> again = failures(true);
  std::erase_if(failing, [&](const TestResult& test) { return !lists(again, test); });
  return failing;
}

void add_broken_tests(judge::LocalJudge& judge, const Graph& graph, const TreeId& base,
                      const TreeId& tree, const Strings& accounted_for, Damage& damage) {
  const Selection suite{judge.environment().settings.suite};
  damage.tests = confirmed(
      [&](bool fresh) {
        const TestReport before = judge.ask({base, suite, fresh});
        return new_failures(
            score_suite(judge.ask({tree, suite, fresh}), suite.selectors, {}).failing, before);
      },
      accounted_for);
  damage.removed = confirmed(
      [&](bool fresh) { return hidden_failures(judge, graph, base, tree, fresh); }, accounted_for);
}

}  // namespace

Damage find_damage(judge::LocalJudge& judge, const Graph& graph, const TreeId& base,
                   const TreeId& tree, bool with_suite) {
  const judge::TestEnvironment& environment = judge.environment();
  const Strings touched = graph.owners_of(git::paths_of(environment.store.changes(base, tree)));
  const TreeId guarded = judge::Protection(environment.store, base, environment.settings, graph,
                                           judge::Protection::Reach::checkers)
                             .apply(tree)
                             .tree;
  const Strings checkers = graph.checkers();
  const auto read = [&](bool fresh) {
    // The base first: if the runner starts there, a tree on which it does not is the change's
    // fault.
    Readings readings{.base = judge::ask_checkers(judge, base, checkers, fresh)};
    readings.own = judge::ask_checkers(judge, tree, checkers, fresh);
    readings.trusted =
        guarded == tree ? readings.own : judge::ask_checkers(judge, guarded, checkers, fresh);
    return readings;
  };

  const Readings first = read(false);
  std::optional<Readings> second;
  Damage damage;
  Strings accounted_for;
  for (const auto& handoff : graph.handoffs) {
    const Strings awaited = awaited_tests(handoff, first, touched);
    append(accounted_for, awaited);
    const bool was_open = !first.base.failing(handoff.integrated).empty();
    for (const auto& test : first.own.failing(handoff.integrated)) {
      if (!awaited.empty() || (was_open && !first.base.passed(test.id)))
        accounted_for.push_back(test.id);
    }
    if (!breakage_of(handoff, first, touched)) continue;
    if (!second) second = read(true);
    if (auto broken = breakage_of(handoff, *second, touched)) {
      for (const auto& test : broken->failing) accounted_for.push_back(test.id);
      damage.handoffs.push_back(std::move(*broken));
    }
  }
  std::ranges::stable_sort(damage.handoffs, std::greater(), [&](const BrokenHandoff& each) {
    return each.handoff.nearness_to(touched);
  });
  if (with_suite) add_broken_tests(judge, graph, base, tree, accounted_for, damage);
  return damage;
}

void Damage::leave_out(const Damage& known) {
  std::erase_if(handoffs, [&](const BrokenHandoff& each) {
    return std::ranges::any_of(known.handoffs, [&](const BrokenHandoff& other) {
      return other.handoff.id == each.handoff.id && other.contract_changed == each.contract_changed;
    });
  });
  std::erase_if(tests, [&](const TestResult& test) { return lists(known.tests, test); });
  std::erase_if(removed, [&](const TestResult& test) { return lists(known.removed, test); });
}

}  // namespace handoff::hook
