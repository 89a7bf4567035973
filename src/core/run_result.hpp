#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/history.hpp"
#include "core/score.hpp"

namespace handoff {

/// A sum over model calls.
struct Spending {
  int calls = 0;  ///< answered ones
  int calls_without_usage = 0;
  int calls_without_cost = 0;
  int failed_attempts = 0;
  Usage reported;  ///< by the calls that had usage
  double priced = 0;
  std::int64_t charged_tokens = 0;
  double charged_cost = 0;

  void add(const ModelCall& call);
  /// Unknown, never zero, if there was no call or one of them did not say.
  [[nodiscard]] std::optional<Usage> tokens() const;
  [[nodiscard]] std::optional<double> cost() const;
};

/// What budgets count, which leaves out the calls of a round that was redone.
Spending spending_of(const History& history, const std::function<bool(const TurnId&)>& counts);
double cost_of(const Usage& usage, const Price& price);

struct RunResult {
  RunStarted setup;
  Baseline baseline;
  bool valid = false;
  std::string reason;  ///< why it is invalid
  Score score;         ///< empty unless it is valid
  std::vector<Artifact> artifacts;
  std::vector<Integration> integrations;
  std::optional<Strings> interference;
  Spending spending;
  std::map<std::string, Spending> by_role;
};

/// Needs nothing but the journal, so any run can be scored again without an agent or a test.
RunResult score_run(const History& history);

}  // namespace handoff
