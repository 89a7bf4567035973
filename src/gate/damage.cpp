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

/// The tests of a side that the change did not touch, if it fails them, and they are new or failed
/// before. The handoff then waits on that side.
Strings awaited_tests(const Handoff& handoff, const Readings& readings, const Strings& touched) {
  const auto is_awaited = [&](const std::string& unit, const Strings& tests) {
    const auto fails = [&](const TestReport& report) { return !report.failing(tests).empty(); };
    return !has(touched, unit) && fails(readings.own) &&
           (!fails(readings.trusted) || fails(readings.base));
  };
  Strings tests;
  if (is_awaited(handoff.producer, handoff.upstream)) append(tests, handoff.upstream);
  if (is_awaited(handoff.consumer, handoff.downstream)) append(tests, handoff.downstream);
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

std::vector<TestResult> broken_tests(judge::SiteJudge& judge, const std::string& base,
                                     const std::string& tree, const Strings& accounted_for) {
  const Selection suite{judge.site().settings.suite};
  const auto failures = [&](bool fresh) {
    std::vector<TestResult> failing =
        score_suite(judge.ask({tree, suite, fresh}), suite.selectors, {}).failing;
    std::erase_if(failing, [&](const TestResult& test) {
      return !accounted_for.empty() && Selection{accounted_for}.includes(test.id);
    });
    return failing;
  };
  std::vector<TestResult> failing = failures(false);
  if (!failing.empty()) failing = new_failures(failing, judge.ask({base, suite}));
  if (failing.empty()) return {};
  const std::vector<TestResult> again = failures(true);
  std::erase_if(failing, [&](const TestResult& test) {
    return std::ranges::find(again, test.id, &TestResult::id) == again.end();
  });
  Selection narrow;
  for (const auto& test : failing) narrow.selectors.push_back(test.id);
  return failing.empty() ? failing : new_failures(failing, judge.ask({base, narrow, true}));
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
    if (!awaited.empty() || !first.base.failing(handoff.integrated).empty())
      append(accounted_for, handoff.integrated);
    if (!breakage_of(handoff, first, touched)) continue;
    if (!second) second = read(true);
    if (auto broken = breakage_of(handoff, *second, touched)) {
      append(accounted_for, handoff.integrated);
      damage.handoffs.push_back(std::move(*broken));
    }
  }
  if (with_suite) damage.tests = broken_tests(judge, base, tree, accounted_for);
  return damage;
}

}  // namespace handoff::gate
