#pragma once

#include <functional>
#include <string>

#include "agents/pool.hpp"
#include "agents/prompts.hpp"

namespace handoff::chain {

/// Takes a chain's requests one at a time: an attempt, a verdict, and repairs. What the journal
/// already holds is not done again.
class RepairLoop {
 public:
  /// Judges what an attempt left. `origin` is the commit on which its request began.
  using Examiner =
      std::function<StepJudged(std::size_t step, const CommitId& origin, const Artifact&)>;

  struct Parts {
    agents::AgentPool* pool;
    record::Journal* journal;
    const agents::Prompts* prompts;
    git::Store store;
    ChainSetup chain;
    Budget budget;
    std::string prompt_name;
    agents::Fields fields;  ///< for that prompt, besides the request
    Examiner examine;
  };

  explicit RepairLoop(Parts parts) : parts_(std::move(parts)) {}

  /// Returns the verdict on the request's last attempt.
  StepJudged take(std::size_t step, const CommitId& origin, int first_round = 1);

 private:
  Artifact work(const TurnId& turn, const std::string& prompt, const CommitId& commit);
  StepJudged judge(std::size_t step, const CommitId& origin, const Artifact& artifact,
                   bool may_repair);
  void review(const Request& request, const Artifact& artifact);
  [[nodiscard]] std::string rejection(const StepJudged& judged) const;

  Parts parts_;
};

/// A reviewer's verdict, if its reply holds one.
std::optional<bool> read_review(std::string_view reply);

}  // namespace handoff::chain
