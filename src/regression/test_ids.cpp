#include "regression/test_ids.hpp"

#include <algorithm>

namespace handoff::regression {

std::string family_of(const std::string& id, std::string_view separators) {
  // GoogleTest's separators part a suite from its tests, which are no cases of it.
  if (separators != "/") return without_case(id);
  return id.substr(0, id.find('/', id.find("::")));
}

std::string last_name_of(const std::string& id, std::string_view separators) {
  const std::size_t colons = family_of(id, separators).rfind("::");
  return colons == std::string::npos ? "" : id.substr(colons + 2);
}

Selection selection_of(const Strings& ids) {
  constexpr std::size_t most_named = 200;
  Strings selectors = distinct(ids);
  return {selectors.size() <= most_named ? selectors : locations_of(selectors)};
}

TestReport restricted(const TestReport& report, const Selection& selection) {
  if (selection.everything()) return report;
  TestReport part(report.separators());
  for (const auto& selector : selection.selectors) {
    for (auto& result : report.select(selector)) {
      if (report.tests().contains(result.id)) part.add(std::move(result));
    }
  }
  for (const auto& fault : report.faults()) {
    const auto bears_on = [&](const std::string& selector) {
      return selects(selector, fault.location, report.separators()) ||
             selects(fault.location, selector, report.separators()) ||
             (!fault.scope.empty() && selects(fault.scope, selector));
    };
    if (is_outside_tests(fault.location) || std::ranges::any_of(selection.selectors, bears_on))
      part.add_fault(fault);
  }
  return part;
}

const Fault* fault_over(const TestReport& report, const std::string& id) {
  const auto found = std::ranges::find_if(report.faults(), [&](const Fault& fault) {
    return fault.outcome > Outcome::skipped && (selects(fault.location, id, report.separators()) ||
                                                (!fault.scope.empty() && selects(fault.scope, id)));
  });
  return found == report.faults().end() ? nullptr : &*found;
}

}  // namespace handoff::regression
