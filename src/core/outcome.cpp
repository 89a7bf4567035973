#include "core/outcome.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/selector.hpp"
#include "core/text.hpp"

namespace handoff {
namespace {

constexpr std::array<std::string_view, 6> outcome_names{"passed",     "skipped", "missing",
                                                        "unloadable", "failed",  "timed_out"};
constexpr std::size_t message_limit = 4000;

std::string tidy_message(std::string_view message) {
  return head(trim(printable(message)), message_limit);
}

}  // namespace

std::string_view to_string(Outcome outcome) {
  return outcome_names.at(static_cast<std::size_t>(outcome));
}

std::optional<Outcome> parse_outcome(std::string_view name) {
  const auto* found = std::ranges::find(outcome_names, name);
  if (found == outcome_names.end()) return std::nullopt;
  return static_cast<Outcome>(found - outcome_names.begin());
}

std::string outside_tests(const std::string& location, std::string_view cause) {
  return location + "::(" + std::string(cause) + ")";
}

bool is_outside_tests(std::string_view id) {
  return id.ends_with(')') && name_of(id).starts_with('(');
}

TestResult as_result(const Fault& fault) {
  const bool bare = name_of(fault.location).empty();
  return {bare ? location_of(fault.location) : fault.location, fault.outcome, fault.message};
}

std::string describe(const TestResult& test, std::size_t limit) {
  return printable(test.id) + " (" + std::string(to_string(test.outcome)) + ")" +
         (test.message.empty() ? "" : ": " + head(test.message, limit));
}

std::string list_of(std::span<const TestResult> tests, std::size_t most, std::size_t limit) {
  std::string text;
  for (const auto& test : tests.first(std::min(tests.size(), most))) {
    text += "- " + describe({test.id, test.outcome}, 0) + "\n";
    if (!test.message.empty())
      text += "  " + replace_all(head(test.message, limit), "\n", "\n  ") + "\n";
  }
  if (tests.size() > most) text += "- and " + std::to_string(tests.size() - most) + " more\n";
  return text;
}

void TestReport::add(TestResult result) {
  result.message = tidy_message(result.message);
  const auto [stored, is_new] = tests_.try_emplace(result.id, result);
  if (!is_new && result.outcome > stored->second.outcome) stored->second = std::move(result);
}

void TestReport::add_fault(Fault fault) {
  fault.message = tidy_message(fault.message);
  const auto known = std::ranges::find(faults_, fault.location, &Fault::location);
  if (known == faults_.end()) {
    faults_.push_back(std::move(fault));
  } else if (fault.outcome > known->outcome) {
    *known = std::move(fault);
  }
}

void TestReport::merge(const TestReport& other) {
  for (const auto& [id, result] : other.tests_) add(result);
  for (const auto& fault : other.faults_) add_fault(fault);
  for (const char each : other.separators_) {
    if (!contains(separators_, {&each, 1})) separators_ += each;
  }
}

void TestReport::drop_faults_outside_tests() {
  std::erase_if(faults_, [](const Fault& fault) { return is_outside_tests(fault.location); });
}

void TestReport::drop_scope_of(std::string_view location) {
  for (auto& fault : faults_) {
    if (fault.location == location) fault.scope.clear();
  }
}

bool TestReport::passed(const std::string& id) const {
  const auto found = tests_.find(id);
  return found != tests_.end() && found->second.passed();
}

bool TestReport::has_failure() const {
  return std::ranges::any_of(tests_, [](const auto& test) { return test.second.breaks_suite(); }) ||
         std::ranges::any_of(faults_,
                             [](const auto& fault) { return as_result(fault).breaks_suite(); });
}

bool TestReport::has_fault_at(std::string_view location) const {
  return std::ranges::find(faults_, location, &Fault::location) != faults_.end();
}

std::vector<TestResult> TestReport::select(const std::string& selector) const {
  std::vector<TestResult> found;
  const std::string prefix = selector == "." ? "" : selector;
  for (auto test = tests_.lower_bound(prefix);
       test != tests_.end() && test->first.starts_with(prefix); ++test) {
    if (selects(selector, test->first, separators_)) found.push_back(test->second);
  }
  // A test with a result of its own stands. Any wider selector may have lost tests to a fault.
  const bool names_one_test = tests_.contains(selector);
  for (const auto& fault : faults_) {
    if (selects(selector, fault.location, separators_)) {
      found.push_back(as_result(fault));
    } else if (!names_one_test && selects(fault.location, selector, separators_)) {
      found.push_back({selector, fault.outcome, fault.message});
    }
  }
  if (!found.empty()) return found;
  for (const auto& fault : faults_) {
    if (!fault.scope.empty() && selects(fault.scope, selector)) {
      return {{selector, fault.outcome, fault.message}};
    }
  }
  return {{selector, Outcome::missing, "No test matches this selector."}};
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

TestReport within_suite(const TestReport& report, const Selection& suite) {
  TestReport part = restricted(report, suite);
  for (const auto& selector : suite.selectors) {
    const TestResult first = report.select(selector).front();
    if (first.outcome == Outcome::missing) part.add_fault({selector, first.outcome, first.message});
  }
  return part;
}

std::vector<TestResult> TestReport::failing(std::span<const std::string> selectors) const {
  std::vector<TestResult> found;
  std::set<std::string> seen;
  for (const auto& selector : selectors) {
    for (auto& result : select(selector)) {
      if (!result.passed() && seen.insert(result.id).second) found.push_back(std::move(result));
    }
  }
  return found;
}

}  // namespace handoff
