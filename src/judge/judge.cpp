#include "judge/judge.hpp"

#include <algorithm>

namespace handoff::judge {

TestReport ask_checkers(Judge& judge, const std::string& tree, const Strings& checkers,
                        bool fresh) {
  if (checkers.empty()) return {};
  return judge.ask({tree, {checkers}, fresh});
}

SuiteAnswer ask_suite(Judge& judge, const std::string& tree, const Strings& suite,
                      const Strings& checkers) {
  const Selection selection{suite};
  const TestReport report = judge.ask({tree, selection});
  const bool answered = std::ranges::all_of(checkers, [&](const std::string& checker) {
    if (report.tests().contains(checker)) return true;
    return selection.includes(checker) && !report.has_fault_at(".") &&
           report.select(checker).front().outcome != Outcome::missing;
  });
  return {report, answered ? report : ask_checkers(judge, tree, checkers)};
}

}  // namespace handoff::judge
