#include "merges/interference.hpp"

#include <algorithm>

#include "core/score.hpp"

namespace handoff::merges {

namespace {

bool fails_in(const TestReport& report, const std::string& id) {
  return std::ranges::any_of(report.select(id), [&](const TestResult& result) {
    return result.id == id && result.breaks_suite() &&
           (result.outcome != Outcome::missing || report.tests().contains(id));
  });
}

}  // namespace

Strings interference(const Measure& measure, const Strings& suite, const TreeId& merged,
                     const std::vector<TreeId>& parts) {
  const TestReport whole = measure(merged, {suite}, false);
  Strings suspects;
  for (const auto& result : score_suite(whole, suite, {}).failing) {
    if (fails_in(whole, result.id) && !is_outside_tests(result.id)) suspects.push_back(result.id);
  }
  const auto keep_those_that = [&](bool fail, const TreeId& tree, const Selection& selection) {
    if (suspects.empty()) return;
    const TestReport report = measure(tree, selection, true);
    std::erase_if(suspects, [&](const std::string& id) { return fails_in(report, id) != fail; });
  };
  // The parts go first and with the failing tests only, which settles most pairs cheaply. The
  // repeats then use the whole suite, as the definition does.
  for (const auto& part : parts) keep_those_that(false, part, {suspects});
  constexpr int repeats = 3;
  for (int number = 0; number < repeats; ++number) {
    keep_those_that(true, merged, {suite});
    for (const auto& part : parts) keep_those_that(false, part, {suite});
  }
  return suspects;
}

}  // namespace handoff::merges
