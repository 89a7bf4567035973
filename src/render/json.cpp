#include "render/json.hpp"

#include "render/json_parts.hpp"

namespace handoff::render {
namespace {

Json handoff_fields(const HandoffScore& scored) {
  const Handoff& handoff = scored.handoff;
  const bool fails_own_tests = !scored.trajectory.closed();
  return {
      {"id", handoff.id},
      {"producer", handoff.producer},
      {"consumer", handoff.consumer},
      {"type", or_null(handoff.type)},
      {"resolved", scored.resolved()},
      {"contract_changed", scored.contract_changed},
      {"states", array_of(scored.states, [](const HandoffState& state) { return state.digits(); })},
      {"first", or_null(scored.trajectory.first)},
      {"stable", or_null(scored.trajectory.stable)},
      {"regressions", scored.trajectory.regressions},
      {"failing", array_of(scored.failing, failure)},
      {"diagnosis",
       fails_own_tests ? Json(diagnose(handoff, scored.states.back(), scored.failing)) : Json()},
      {"broke_at", scored.breakage && scored.breakage->confirmed
                       ? Json(scored.breakage->checkpoint + 1)
                       : Json()},
      {"reproduce", or_null(scored.reproduce)}};
}

Json suite_fields(const SuiteScore& suite) {
  return {{"holds", suite.holds()},
          {"collected", suite.collected},
          {"passed", suite.passed},
          {"skipped", suite.skipped},
          {"failing", array_of(suite.failing, failure)}};
}

Json score_fields(const Score& score) {
  return {
      {"adpr", or_null(score.adpr())},
      {"test_pass_rate", score.suite ? Json(score.suite->pass_rate()) : Json()},
      {"drs", or_null(score.drs())},
      {"window_share", or_null(score.window_share())},
      {"checkpoints", array_of(score.checkpoints,
                               [](const Checkpoint& each) {
                                 return Json{{"tree", each.tree},
                                             {"commit", or_null(each.commit)},
                                             {"label", each.label}};
                               })},
      {"overridden",
       array_of(score.overridden, [](const std::string& path) { return Json{{"path", path}}; })},
      {"edited_checkers", array_of(score.edited_checkers,
                                   [](const std::string& test) { return Json{{"test", test}}; })},
      {"test_runs", score.test_runs},
      {"handoffs", array_of(score.handoffs, handoff_fields)},
      {"suite", score.suite ? suite_fields(*score.suite) : Json()},
      {"notes", score.notes}};
}

Json turn_fields(const Artifact& artifact) {
  const TurnId& turn = artifact.turn;
  return {{"name", turn.name},
          {"role", turn.role},
          {"unit", or_null(turn.unit)},
          {"round", turn.round},
          {"phase", turn.phase},
          {"stop_reason", artifact.stop_reason},
          {"exit_code", artifact.exit_code},
          {"seconds", artifact.seconds},
          {"commit", artifact.commit},
          {"files", artifact.files}};
}

Json integration_fields(const Integration& each) {
  return {{"turn", each.turn.name}, {"unit", or_null(each.turn.unit)}, {"status", each.status},
          {"paths", each.paths},    {"detail", or_null(each.detail)},  {"head", each.head}};
}

Json branch_fields(const gate::BranchVerdict& branch) {
  const gate::Candidate& candidate = branch.candidate;
  return {{"name", candidate.name},
          {"tree", branch.tree},
          {"verdict", branch.verdict},
          {"alone", or_null(branch.alone)},
          {"because_of", branch.because_of},
          {"failing", array_of(branch.failing, failure)},
          {"commit", or_null(candidate.head)},
          {"worktree", or_null(candidate.worktree.string())},
          {"detached", candidate.detached},
          {"uncommitted", candidate.uncommitted}};
}

Json tally_fields(const changes::Tally& tally) {
  return {{"failed", tally.failed}, {"runs", tally.runs}};
}

Json collision_fields(const gate::Collision& collision) {
  return {{"branches", collision.branches},
          {"tests", array_of(collision.failing, [](const TestResult& test) { return test.id; })},
          {"notice", collision.notice},
          {"recipient", collision.recipient},
          {"failing", array_of(collision.failing, failure)},
          {"repeats", tally_fields(collision.tally)},
          {"controls", tally_fields(collision.controls)}};
}

Json study_fields(const gate::PairStudy& study) {
  return {{"candidates", study.candidates},
          {"measured", study.measured()},
          {"interfering", study.interfering()},
          {"rate", or_null(study.rate())},
          {"pairs", array_of(study.pairs, [](const gate::MeasuredPair& pair) {
             return Json{{"branches", pair.names},
                         {"tests", pair.measured ? Json(pair.interfering) : Json()}};
           })}};
}

}  // namespace

std::string collide_json(const gate::CollideResult& result) {
  return document(
      {{"base", result.base},
       {"branches", array_of(result.branches, branch_fields)},
       {"conflicts", array_of(result.conflicts,
                              [](const gate::TextConflict& each) {
                                return Json{{"branches", each.branches}, {"paths", each.paths}};
                              })},
       {"collisions", array_of(result.collisions, collision_fields)},
       {"intermittent", array_of(result.intermittent, collision_fields)},
       {"landable", result.landable},
       {"landable_tree", result.landable_tree},
       {"branch", or_null(result.written_branch)},
       {"flaky", array_of(result.flaky,
                          [](const auto& each) {
                            return Json{{"test", each.first},
                                        {"failed", each.second.failed},
                                        {"runs", each.second.runs}};
                          })},
       {"already_failing", array_of(result.already_failing, failure)},
       {"vanished", array_of(result.vanished,
                             [](const gate::VanishedTest& each) {
                               return Json{{"test", each.test}, {"branches", each.branches}};
                             })},
       {"interference", result.study ? study_fields(*result.study) : Json()},
       {"test_runs", result.test_runs},
       {"suite_runs", result.suite_runs},
       {"notes", result.notes}});
}

std::string study_json(const gate::PairStudy& study) {
  return document({{"interference", study_fields(study)},
                   {"test_runs", study.test_runs},
                   {"notes", study.notes}});
}

std::string check_json(const gate::CheckResult& result) {
  Json fields{{"holds", result.holds()}, {"runner", result.runner}, {"sandbox", result.sandbox}};
  fields.update(score_fields(result.score));
  fields["conflicts"] = array_of(result.conflicts, [](const gate::Conflict& each) {
    return Json{{"branch", each.branch}, {"paths", each.paths}};
  });
  return document(fields);
}

Json run_fields(const RunResult& result) {
  const RunStarted& setup = result.setup;
  const Score& score = result.score;
  Json fields{
      {"task", setup.task},
      {"protocol", setup.protocol},
      {"agent", setup.agent},
      {"model", or_null(setup.model)},
      {"manager_agent", or_null(setup.manager_agent)},
      {"manager_model", or_null(setup.manager_model)},
      {"scripted", setup.scripted},
      {"notice", setup.notice},
      {"status", result.valid ? "valid" : "invalid"},
      {"reason", or_null(result.reason)},
      {"success", result.valid ? Json(score.success()) : Json()},
      {"reference_pass_rate", score.suite ? or_null(score.suite->reference_pass_rate) : Json()},
      {"sandbox", or_null(result.baseline.sandbox)},
      {"image", or_null(result.baseline.image)}};
  fields.update(spending_fields(result.spending));
  fields["roles"] = Json::object();
  for (const auto& [role, spending] : result.by_role)
    fields["roles"][role] = spending_fields(spending);
  fields.update(score_fields(score));
  fields["interference"] = result.interference ? Json(result.interference->size()) : Json();
  fields["interfering_tests"] = or_null(result.interference);
  fields["turns"] = array_of(result.artifacts, turn_fields);
  fields["integrations"] = array_of(result.integrations, integration_fields);
  return fields;
}

std::string run_json(const RunResult& result) { return document(run_fields(result)); }

std::string tasks_json(const std::vector<author::WrittenTask>& tasks) {
  return document({{"tasks", array_of(tasks, [](const author::WrittenTask& task) {
                      return Json{{"name", task.name},
                                  {"path", task.folder.string()},
                                  {"specialists", task.specialists},
                                  {"handoffs", task.handoffs},
                                  {"missing_overlays", task.missing_overlays}};
                    })}});
}

std::string doctor_json(const std::vector<gate::Finding>& findings) {
  return document({{"findings", array_of(findings, [](const gate::Finding& each) {
                      return Json{{"name", each.name},
                                  {"ok", each.ok},
                                  {"required", each.required},
                                  {"detail", each.detail},
                                  {"fix", or_null(each.fix)}};
                    })}});
}

}  // namespace handoff::render
