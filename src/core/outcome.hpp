#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/selector.hpp"

namespace handoff {

/// In order of severity: of two results under one id, the later in this list stands.
enum class Outcome : std::uint8_t { passed, skipped, missing, unloadable, failed, timed_out };

std::string_view to_string(Outcome outcome);
std::optional<Outcome> parse_outcome(std::string_view name);

struct TestResult {
  std::string id;
  Outcome outcome = Outcome::missing;
  std::string message;
  /// Where one test goes on after a failure: each failed subtest's name, or else "#1", "#2"...
  Strings failed_parts;
  std::optional<double> reward;  ///< what a verifier script gave, if less than the whole

  [[nodiscard]] bool passed() const { return outcome == Outcome::passed; }
  /// A skip does not pass, but it does not fail a suite either.
  [[nodiscard]] bool breaks_suite() const { return !passed() && outcome != Outcome::skipped; }
};

/// Something that went wrong outside any one test: a file that cannot load, a failed build.
struct Fault {
  std::string location;  ///< a selector for what it took down
  Outcome outcome = Outcome::unloadable;
  std::string message;
  std::string scope;  ///< a wider selector: tests not found there were probably lost to this fault
};

/// How some tests fared on one tree.
class TestReport {
 public:
  TestReport() = default;
  explicit TestReport(std::string separators) : separators_(std::move(separators)) {}

  void add(TestResult result);
  void add_fault(Fault fault);
  void merge(const TestReport& other);
  void drop_faults_outside_tests();
  void drop_scope_of(std::string_view location);

  [[nodiscard]] const std::map<std::string, TestResult>& tests() const { return tests_; }
  [[nodiscard]] const std::vector<Fault>& faults() const { return faults_; }
  [[nodiscard]] const std::string& separators() const { return separators_; }
  [[nodiscard]] bool passed(const std::string& id) const;
  [[nodiscard]] bool has_failure() const;
  [[nodiscard]] bool has_fault_at(std::string_view location) const;

  /// All that bears on `selector`. Never empty: a selector that matches nothing is `missing`.
  [[nodiscard]] std::vector<TestResult> select(const std::string& selector) const;
  /// What keeps a group of selectors from passing; empty if it passes.
  [[nodiscard]] std::vector<TestResult> failing(std::span<const std::string> selectors) const;

 private:
  std::map<std::string, TestResult> tests_;
  std::vector<Fault> faults_;
  std::string separators_;
};

/// The part of a report that bears on a selection.
TestReport restricted(const TestReport& report, const Selection& selection);
/// The same, with a fault for each selector that names no test: a runner says nothing of those.
TestReport within_suite(const TestReport& report, const Selection& suite);

/// The location of a fault that fails the run but takes down no test: `.::(coverage)`.
std::string outside_tests(const std::string& location, std::string_view cause);
bool is_outside_tests(std::string_view id);

/// A fault as a line in a list of failing tests.
TestResult as_result(const Fault& fault);

/// "a.py::test_b (failed): assert 1 == 2", with up to `limit` bytes of its message.
std::string describe(const TestResult& test, std::size_t limit);
/// The first `most` as a Markdown list, for an agent to read.
std::string list_of(std::span<const TestResult> tests, std::size_t most, std::size_t limit);

}  // namespace handoff
