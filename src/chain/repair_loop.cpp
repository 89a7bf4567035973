#include "chain/repair_loop.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "agents/reply.hpp"
#include "sys/hash.hpp"
#include "sys/json.hpp"

namespace handoff::chain {
namespace {

constexpr std::size_t most_tests_named = 20;
constexpr std::size_t longest_message = 800;
constexpr std::size_t longest_diff = 60'000;

/// From 0 up to 1, and the same on every machine and after a resume.
double draw(int seed, const TurnId& turn) {
  constexpr std::size_t digits = 8;
  const std::string hash = sys::sha256(fmt::format("{} {} {}", seed, turn.unit, turn.round));
  return static_cast<double>(std::stoull(hash.substr(0, digits), nullptr, 16)) / 0x1p32;
}

template <typename Events>
auto recorded(const Events& events, const TurnId& turn) {
  const auto found =
      std::ranges::find_if(events, [&](const auto& each) { return each.turn.name == turn.name; });
  return found == events.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

std::optional<bool> read_review(std::string_view reply) {
  const std::string verdict = lower_case(trim(text_of(agents::last_object_in(reply), "verdict")));
  if (verdict != "accept" && verdict != "reject") return std::nullopt;
  return verdict == "accept";
}

StepJudged RepairLoop::take(std::size_t step, const CommitId& origin, int first_round) {
  const Request& request = parts_.chain.requests.at(step);
  const int repairs = parts_.chain.verify == verify::off ? 0 : parts_.chain.repairs;
  agents::Fields fields = parts_.fields;
  fields["request"] = request.instruction;
  const std::string asked = parts_.prompts->fill(parts_.prompt_name, fields);
  std::string prompt = asked;
  CommitId commit = origin;
  for (int repair = 0;; ++repair) {
    const Artifact artifact = work(agents::turn_id(role::request, request.id, first_round + repair,
                                                   repair == 0 ? phase::work : phase::repair),
                                   prompt, commit);
    StepJudged judged = judge(step, origin, artifact, repair < repairs);
    if (repair == 0 && !parts_.chain.reviewer.empty()) review(request, artifact);
    if (judged.is_last) return judged;
    prompt = asked + "\n" + rejection(judged);
    commit = artifact.commit;
  }
}

Artifact RepairLoop::work(const TurnId& turn, const std::string& prompt, const CommitId& commit) {
  return parts_.pool->work({.turn = turn,
                            .prompt = prompt,
                            .scope = {"."},
                            .start_state = {commit, commit, commit},
                            .responses = parts_.budget.responses,
                            .seconds = parts_.budget.seconds});
}

StepJudged RepairLoop::judge(std::size_t step, const CommitId& origin, const Artifact& artifact,
                             bool may_repair) {
  if (auto known = parts_.journal->read(
          [&](const History& history) { return recorded(history.steps, artifact.turn); }))
    return *known;
  StepJudged judged = parts_.examine(step, origin, artifact);
  judged.turn = artifact.turn;
  judged.step = step;
  judged.commit = artifact.commit;
  judged.stop_reason = artifact.stop_reason;
  judged.false_alarm = may_repair && judged.passed() &&
                       draw(parts_.chain.seed, artifact.turn) < parts_.chain.false_alarms;
  judged.is_last = !may_repair || (judged.passed() && !judged.false_alarm);
  parts_.journal->append(judged);
  return judged;
}

void RepairLoop::review(const Request& request, const Artifact& artifact) {
  const TurnId turn = agents::turn_id(role::reviewer, request.id, 1, phase::review);
  if (parts_.journal->read([&](const History& history) { return recorded(history.reviews, turn); }))
    return;
  const std::string diff = head(parts_.store.patch(artifact.start, artifact.commit), longest_diff);
  const Artifact reviewed =
      work(turn, parts_.prompts->fill("review", {{"request", request.instruction}, {"diff", diff}}),
           artifact.commit);
  parts_.journal->append(Review{turn, read_review(parts_.pool->reply_of(reviewed))});
}

std::string RepairLoop::rejection(const StepJudged& judged) const {
  if (parts_.chain.verify == verify::verdict) return parts_.prompts->fill("rejected");
  // A false alarm has to look like a true one.
  std::vector<TestResult> failing = judged.failing;
  if (judged.false_alarm) {
    failing.push_back({parts_.journal->read([&](const History& history) {
                         return history.plan->steps.at(judged.step).own.at(0);
                       }),
                       Outcome::failed});
  }
  return parts_.prompts->fill(
      "rejected-by-tests", {{"tests", trim(list_of(failing, most_tests_named, longest_message))}});
}

}  // namespace handoff::chain
