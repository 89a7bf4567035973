#pragma once

#include <array>
#include <cstdint>

#include "core/outcome.hpp"

namespace handoff {

/// How often something failed, of the times that it was run.
struct Tally {
  int failed = 0;
  int runs = 0;
};

/// What a change did to one test. docs/checking.md defines the kinds.
struct Finding {
  enum class Kind : std::uint8_t {
    broke,
    new_failing,
    hidden,
    contract_changed,
    edited,
    removed,
    already_failing,
    flaky,
    unverified,
  };
  static constexpr std::array kinds{
      Kind::broke,   Kind::new_failing,     Kind::hidden, Kind::contract_changed, Kind::edited,
      Kind::removed, Kind::already_failing, Kind::flaky,  Kind::unverified};

  Kind kind = Kind::broke;
  TestResult test;          ///< as it fails, on the change or as it was written
  Strings handoffs;         ///< those that it decides
  bool is_reached = false;  ///< for `unverified`: the change touches what it would have tested
  bool is_accepted = false;
  bool is_intermittent = false;  ///< it fails now and then on the change, and never on the base
  Tally tally;                   ///< on the change, if it was repeated

  [[nodiscard]] bool refuses() const;
  /// It refuses, and shows that the change is at fault.
  [[nodiscard]] bool blames() const { return refuses() && kind != Kind::unverified; }
};

using Findings = std::vector<Finding>;

std::string_view to_string(Finding::Kind kind);
std::optional<Finding::Kind> parse_finding_kind(std::string_view name);
/// What the findings of a kind have in common, as a heading.
std::string_view heading_of(Finding::Kind kind);
Findings of_kind(Findings findings, Finding::Kind kind);
std::vector<TestResult> tests_of(const Findings& findings);

enum class Verdict : std::uint8_t { ok, inconclusive, refused };

Verdict verdict_of(const Findings& findings);

}  // namespace handoff
