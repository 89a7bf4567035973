#include "gate/damage.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "judge/protection.hpp"

namespace handoff::gate {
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
std::vector<TestResult> hidden_failures(judge::SiteJudge& judge, const Graph& graph,
                                        const std::string& base, const std::string& tree,
                                        bool fresh) {
  const judge::Site& site = judge.site();
  const Selection suite{site.settings.suite};
  Strings gone;
  for (const auto& test : not_passing(judge.ask({tree, suite}),
                                      passing_tests(judge.ask({base, suite}), suite.selectors))) {
    if (test.outcome <= Outcome::missing) gone.push_back(test.id);
  }
  if (gone.empty()) return {};
  const judge::Protection all_tests(site.store, base, site.settings, graph,
                                    judge::Protection::Reach::suite);
  std::vector<TestResult> failing =
      not_passing(judge.ask({all_tests.apply(tree).tree, suite, fresh}), gone);
  std::erase_if(failing, [](const TestResult& test) { return test.outcome <= Outcome::missing; });
  for (auto& test : failing)
    test.message = "It is gone or skipped, and as it was written it fails: " + test.message;
  return failing;
}

std::vector<TestResult> broken_tests(judge::SiteJudge& judge, const Graph& graph,
                                     const std::string& base, const std::string& tree,
                                     const Strings& accounted_for) {
  const Selection suite{judge.site().settings.suite};
  const auto failures = [&](bool fresh) {
    const TestReport before = judge.ask({base, suite, fresh});
    std::vector<TestResult> failing = new_failures(
        score_suite(judge.ask({tree, suite, fresh}), suite.selectors, {}).failing, before);
    std::ranges::move(hidden_failures(judge, graph, base, tree, fresh),
                      std::back_inserter(failing));
    std::erase_if(failing, [&](const TestResult& test) { return has(accounted_for, test.id); });
    return failing;
  };
  std::vector<TestResult> failing = failures(false);
  if (failing.empty()) return {};
  const std::vector<TestResult> again = failures(true);
  std::erase_if(failing, [&](const TestResult& test) {
    return std::ranges::find(again, test.id, &TestResult::id) == again.end();
  });
  return failing;
}

}  // namespace

Strings units_of(const Graph& graph, const Strings& files) {
  Strings names;
  for (const auto& unit : graph.units) {
    if (std::ranges::any_of(files, [&](const auto& file) { return any_covers(unit.paths, file); }))
      names.push_back(unit.name);
  }
  return names;
}

Damage find_damage(judge::SiteJudge& judge, const Graph& graph, const std::string& base,
                   const std::string& tree, bool with_suite) {
  const judge::Site& site = judge.site();
  const Strings touched = units_of(graph, git::paths_of(site.store.changes(base, tree)));
  const std::string guarded =
      judge::Protection(site.store, base, site.settings, graph, judge::Protection::Reach::checkers)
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
  if (with_suite) damage.tests = broken_tests(judge, graph, base, tree, accounted_for);
  return damage;
}

}  // namespace handoff::gate
