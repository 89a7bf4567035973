#include "bench/verifier.hpp"

#include <algorithm>

#include "core/score.hpp"

namespace handoff::bench {

/// The producer if it fails its own checks, and otherwise the consumer; if that one cannot work
/// again, the other. Nobody while either is at work: its checkers may only be waiting for that one.
std::string Verifier::responsible_for(const Handoff& handoff, const TestReport& checkers) const {
  const HandoffState state = state_of(handoff, checkers);
  if (state.integrated || stage_->is_working(handoff.producer) ||
      stage_->is_working(handoff.consumer))
    return "";
  Strings sides{handoff.consumer, handoff.producer};
  if (state.upstream == false) std::ranges::reverse(sides);
  for (const auto& unit : sides) {
    if (stage_->is_free(unit)) return unit;
  }
  return "";
}

void Verifier::send_notices(const TestReport& checkers) {
  const Graph& graph = stage_->graph();
  for (const auto& unit : graph.dependency_order()) {
    std::vector<Handoff> open = graph.handoffs;
    std::erase_if(
        open, [&](const Handoff& handoff) { return responsible_for(handoff, checkers) != unit; });
    // There is one repair round, and it would be wasted on a producer that is about to change.
    const Strings producers = graph.producers_of(unit);
    if (open.empty() ||
        std::ranges::any_of(producers, [&](const auto& each) { return stage_->is_working(each); }))
      continue;

    const std::string failing = Briefing::checker_results(open, checkers);
    const std::string changed =
        stage_->changes_of(producers, last_seen_.at(unit), stage_->branch().head(), failing);
    stage_->start(unit, stage_->briefing().notice(changed, failing));
  }
}

}  // namespace handoff::bench
