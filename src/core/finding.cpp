#include "core/finding.hpp"

#include <algorithm>

namespace handoff {
namespace {

struct KindWords {
  std::string_view name;
  std::string_view heading;
};

constexpr std::array<KindWords, Finding::kinds.size()> kind_words{{
    {"broke", "These passed, and now fail"},
    {"new_failing", "These are new, and fail"},
    {"hidden", "These no longer run, and as they were written they fail"},
    {"contract_changed", "These checkers pass as they were edited, but not as they were"},
    {"edited", "These were edited along with the code, which refuses nothing"},
    {"removed", "These are gone, moved or skipped, and hide no failure"},
    {"already_failing", "Already failing on the base, which blames nobody"},
    {"flaky", "Flaky, which blames nobody"},
    {"unverified", "These could not be run, so they prove nothing"},
}};

}  // namespace

bool Finding::refuses() const {
  return !is_accepted &&
         (kind <= Kind::contract_changed || (kind == Kind::unverified && is_reached));
}

std::string_view to_string(Finding::Kind kind) {
  return kind_words.at(static_cast<std::size_t>(kind)).name;
}

std::string_view heading_of(Finding::Kind kind) {
  return kind_words.at(static_cast<std::size_t>(kind)).heading;
}

std::optional<Finding::Kind> parse_finding_kind(std::string_view name) {
  const auto* found = std::ranges::find(kind_words, name, &KindWords::name);
  if (found == kind_words.end()) return std::nullopt;
  return static_cast<Finding::Kind>(found - kind_words.begin());
}

Findings of_kind(Findings findings, Finding::Kind kind) {
  std::erase_if(findings, [&](const Finding& each) { return each.kind != kind; });
  return findings;
}

std::vector<TestResult> tests_of(const Findings& findings) {
  std::vector<TestResult> tests;
  for (const auto& finding : findings) tests.push_back(finding.test);
  return tests;
}

Verdict verdict_of(const Findings& findings) {
  if (std::ranges::any_of(findings, &Finding::blames)) return Verdict::refused;
  return std::ranges::any_of(findings, &Finding::refuses) ? Verdict::inconclusive : Verdict::ok;
}

}  // namespace handoff
