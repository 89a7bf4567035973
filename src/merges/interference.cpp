#include "merges/interference.hpp"

#include "core/score.hpp"
#include "merges/bisector.hpp"

namespace handoff::merges {

Strings interference(const Measure& measure, const Strings& suite, const TreeId& merged,
                     const std::vector<TreeId>& parts) {
  const TestReport whole = measure(merged, {suite}, false);
  std::vector<FailureKey> suspects;
  for (const auto& result : score_suite(whole, suite, {}).failing) {
    const FailureKey check{result.id};
    if (check.failure_in(whole)) suspects.push_back(check);
  }
  const auto selectors = [&] {
    Strings ids;
    for (const auto& check : suspects) ids.push_back(check.selector);
    return ids;
  };
  const auto keep_those_that = [&](bool fail, const TreeId& tree, const Selection& selection) {
    if (suspects.empty()) return;
    const TestReport report = measure(tree, selection, true);
    std::erase_if(suspects, [&](const FailureKey& check) {
      return check.failure_in(report).has_value() != fail;
    });
  };
  // The parts go first and with the failing tests only, which settles most pairs cheaply. The
  // repeats then use the whole suite, as the definition does.
  for (const auto& part : parts) keep_those_that(false, part, {selectors()});
  constexpr int repeats = 3;
  for (int number = 0; number < repeats; ++number) {
    keep_those_that(true, merged, {suite});
    for (const auto& part : parts) keep_those_that(false, part, {suite});
  }
  return selectors();
}

}  // namespace handoff::merges
