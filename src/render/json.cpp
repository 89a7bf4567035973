#include "render/json.hpp"

#include "record/findings.hpp"
#include "record/json_parts.hpp"
#include "record/result.hpp"

namespace handoff::render {

using record::array_of;
using record::document;
using record::failure;

namespace {

Json branch_fields(const collide::BranchVerdict& branch) {
  const merges::Candidate& candidate = branch.candidate;
  return {{"name", candidate.name},
          {"tree", branch.tree},
          {"verdict", to_string(branch.verdict)},
          {"alone", or_null(branch.alone)},
          {"because_of", branch.because_of},
          {"failing", array_of(branch.failing, failure)},
          {"commit", or_null(candidate.head)},
          {"worktree", or_null(candidate.worktree.string())},
          {"detached", candidate.detached},
          {"uncommitted", candidate.uncommitted}};
}

Json tally_fields(const Tally& tally) { return {{"failed", tally.failed}, {"runs", tally.runs}}; }

Json collision_fields(const collide::Collision& collision) {
  return {{"branches", collision.branches},
          {"tests", array_of(collision.failing, [](const TestResult& test) { return test.id; })},
          {"notice", collision.notice},
          {"recipient", collision.recipient},
          {"failing", array_of(collision.failing, failure)},
          {"repeats", tally_fields(collision.tally)},
          {"controls", tally_fields(collision.controls)}};
}

Json study_fields(const collide::PairStudy& study) {
  return {{"candidates", study.candidates},
          {"measured", study.measured()},
          {"interfering", study.interfering()},
          {"rate", or_null(study.rate())},
          {"pairs", array_of(study.pairs, [](const collide::MeasuredPair& pair) {
             return Json{{"branches", pair.names},
                         {"tests", pair.measured ? Json(pair.interfering) : Json()}};
           })}};
}

}  // namespace

std::string collide_json(const collide::CollideResult& result) {
  Json vanished = Json::array();
  for (const auto& [finding, branches] : result.findings) {
    const bool is_gone = finding.kind == Finding::Kind::hidden ||
                         finding.kind == Finding::Kind::removed ||
                         (finding.kind == Finding::Kind::contract_changed &&
                          finding.test.outcome <= Outcome::missing);
    if (is_gone) vanished.push_back({{"test", finding.test.id}, {"branches", branches}});
  }
  Json fields({{"base", result.base},
               {"branches", array_of(result.branches, branch_fields)},
               {"conflicts", array_of(result.conflicts,
                                      [](const collide::TextConflict& each) {
                                        return Json{{"branches", each.branches},
                                                    {"paths", each.paths}};
                                      })},
               {"collisions", array_of(result.collisions, collision_fields)},
               {"intermittent", array_of(result.intermittent, collision_fields)},
               {"landable", result.landable},
               {"landable_tree", result.landable_tree},
               {"branch", or_null(result.written_branch)},
               {"vanished", vanished},
               {"interference", result.study ? study_fields(*result.study) : Json()},
               {"test_runs", result.test_runs},
               {"suite_runs", result.suite_runs},
               {"notes", result.notes}});
  fields.update(
      record::findings_fields(result.plain_findings(), [&](std::size_t index, Json& entry) {
        entry["branches"] = result.findings[index].branches;
      }));
  return document(fields);
}

std::string study_json(const collide::PairStudy& study) {
  return document({{"interference", study_fields(study)},
                   {"test_runs", study.test_runs},
                   {"notes", study.notes}});
}

std::string check_json(const check::CheckResult& result) {
  Json fields{{"holds", result.holds()},
              {"runner", result.runner},
              {"sandbox", result.sandbox},
              {"cached", result.cached},
              {"changed_units", result.changed_units}};
  fields.update(record::score_fields(result.score));
  fields.update(record::findings_fields(result.findings));
  fields["conflicts"] = array_of(result.conflicts, [](const check::Conflict& each) {
    return Json{{"branch", each.branch}, {"paths", each.paths}};
  });
  return document(fields);
}

std::string tasks_json(const std::vector<tasks::WrittenTask>& tasks) {
  return document({{"tasks", array_of(tasks, [](const tasks::WrittenTask& task) {
                      return Json{{"name", task.name},
                                  {"path", task.folder.string()},
                                  {"specialists", task.specialists},
                                  {"handoffs", task.handoffs},
                                  {"missing_overlays", task.missing_overlays}};
                    })}});
}

std::string installation_json(const hook::Installation& installation) {
  return document({{"path", installation.file.string()},
                   {"command", or_null(installation.command)},
                   {"changed", installation.changed}});
}

std::string doctor_json(const std::vector<doctor::Requirement>& findings) {
  return document({{"findings", array_of(findings, [](const doctor::Requirement& each) {
                      return Json{{"name", each.name},
                                  {"ok", each.ok},
                                  {"required", each.required},
                                  {"detail", each.detail},
                                  {"fix", or_null(each.fix)}};
                    })}});
}

}  // namespace handoff::render
