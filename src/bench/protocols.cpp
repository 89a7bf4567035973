#include "bench/protocols.hpp"

#include <algorithm>

#include "bench/manager.hpp"
#include "bench/stage.hpp"
#include "bench/verifier.hpp"
#include "sys/error.hpp"

namespace handoff::bench {
namespace {

/// One agent does everything, and may change anything.
void single(Stage& stage) {
  const Strings everything{"."};
  const Artifact artifact = stage.pool().work(stage.assignment(
      agents::turn_id(role::single, "", 1, "work"), stage.briefing().single(), everything));
  stage.branch().integrate(artifact, everything);
}

/// Producers first. Each starts from what has been integrated, and is told how that fared.
void serial(Stage& stage) {
  const Strings order = stage.graph().dependency_order();
  std::string earlier_work;
  for (const auto& unit : order) {
    stage.start(unit, earlier_work);
    const auto [integration, checkers] = stage.integrate(stage.wait());
    if (unit == order.back()) break;
    const TestReport own_tests = stage.branch().probe("the tests of " + unit, integration.head,
                                                      stage.graph().primary_tests(unit));
    earlier_work += stage.briefing().earlier_work(integration, checkers, own_tests);
  }
}

/// All start together and see nothing of each other. Only when all are done is anything merged.
/// Informed, a consumer still starts from the base, but after its producers, and is told their
/// changes.
void async_private(Stage& stage) {
  const Strings order = stage.graph().dependency_order();
  std::map<std::string, Artifact> artifacts;
  const auto wait_for = [&](const std::string& unit) {
    while (stage.is_working(unit)) {
      const Artifact artifact = stage.wait();
      artifacts[artifact.turn.unit] = artifact;
    }
    return artifacts.contains(unit);
  };
  for (const auto& unit : order) {
    std::string news;
    for (const auto& producer :
         stage.is_informed() ? stage.graph().producers_of(unit) : Strings{}) {
      if (!wait_for(producer)) continue;
      const Artifact& work = artifacts.at(producer);
      news += stage.briefing().change_ahead(
          producer, stage.changes_of({producer}, work.start, work.commit, ""));
    }
    stage.start(unit, news);
  }
  for (const auto& unit : order) wait_for(unit);
  for (const auto& unit : order) stage.integrate(artifacts.at(unit));
}

bool passes_own_tests(Stage& stage, const std::string& unit) {
  const Strings tests = stage.graph().primary_tests(unit);
  return !tests.empty() && stage.branch()
                               .probe("the tests of " + unit, stage.branch().head(), tests)
                               .failing(tests)
                               .empty();
}

/// Work is merged as it comes. What does not land is retried; after what does, the manager may
/// hand out more.
void managed(Stage& stage, bool may_repair) {
  Manager manager(stage);
  manager.plan();
  while (stage.anyone_working()) {
    const Artifact artifact = stage.wait();
    const Stage::Landing landing = stage.integrate(artifact);
    const bool repaired = may_repair && manager.repair(artifact, landing);
    if (stage.is_free(artifact.turn.unit)) {
      if (landing.integration.landed() ||
          (repaired && passes_own_tests(stage, artifact.turn.unit))) {
        manager.reassign();
      } else {
        stage.retry(artifact, landing.integration);
      }
    }
    if (!stage.anyone_working() && !stage.free_units().empty()) manager.reassign();
  }
  manager.review();
}

/// As `managed`, but the checkers speak to the specialists, and there is no manager.
void async_verified(Stage& stage) {
  Verifier verifier(stage);
  for (const auto& unit : stage.graph().staffed_units()) stage.start(unit);
  while (stage.anyone_working()) {
    const Artifact artifact = stage.wait();
    const auto [integration, checkers] = stage.integrate(artifact);
    verifier.note(artifact);
    const bool refused = !integration.landed() && integration.status != status::no_change;
    if (refused && stage.is_free(artifact.turn.unit)) stage.retry(artifact, integration);
    verifier.send_notices(checkers);
  }
}

}  // namespace

const std::vector<Protocol>& protocols() {
  static const std::vector<Protocol> all{
      {.name = "single", .play = single, .has_specialists = false, .is_async = false},
      {.name = "serial", .play = serial, .is_async = false},
      {.name = "async-private", .play = async_private},
      {.name = "async-manager-ro",
       .play = [](Stage& stage) { managed(stage, false); },
       .has_manager = true},
      {.name = "async-manager",
       .play = [](Stage& stage) { managed(stage, true); },
       .has_manager = true},
      {.name = "async-verified", .play = async_verified}};
  return all;
}

Strings protocol_names() {
  Strings names;
  for (const auto& protocol : protocols()) names.push_back(protocol.name);
  return names;
}

const Protocol& protocol_named(const std::string& name) {
  const auto found =
      std::ranges::find(protocols(), replace_all(lower_case(name), "_", "-"), &Protocol::name);
  if (found == protocols().end())
    throw UsageError("unknown protocol '" + name + "'", suggest(name, protocol_names()));
  return *found;
}

}  // namespace handoff::bench
