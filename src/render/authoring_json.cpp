#include "record/json_parts.hpp"
#include "render/authoring.hpp"

namespace handoff::render {

using record::array_of;
using record::document;

namespace {

Json soundness_fields(const discover::Soundness& task) {
  return {{"reference_passes", task.reference_passes},
          {"base_fails", task.base_fails},
          {"paths_suffice", task.paths_suffice},
          {"problems", task.problems}};
}

Json unit_fields(const Unit& unit) { return {{"name", unit.name}, {"paths", unit.paths}}; }

Json handoff_fields(const Handoff& handoff) {
  return {{"id", handoff.id},
          {"producer", handoff.producer},
          {"consumer", handoff.consumer},
          {"contract", or_null(handoff.contract)},
          {"upstream", handoff.upstream},
          {"downstream", handoff.downstream},
          {"integrated", handoff.integrated}};
}

Json gap_fields(const discover::Gap& gap) {
  return {{"producer", gap.dependency.producer},
          {"consumer", gap.dependency.consumer},
          {"symbols", gap.dependency.symbols},
          {"reason", gap.reason}};
}

}  // namespace

std::string audit_json(const discover::AuditResult& result) {
  return document({{"holds", result.holds()},
                   {"handoffs", array_of(result.proofs,
                                         [](const discover::Proof& proof) {
                                           return Json{{"id", proof.handoff.id},
                                                       {"verdict", to_string(proof.verdict)},
                                                       {"producer", proof.handoff.producer},
                                                       {"consumer", proof.handoff.consumer},
                                                       {"reason", proof.reason},
                                                       {"advice", or_null(proof.advice)},
                                                       {"tests", proof.tests},
                                                       {"suggestion", or_null(proof.suggestion)},
                                                       {"warnings", proof.warnings}};
                                         })},
                   {"task", result.task ? soundness_fields(*result.task) : Json()},
                   {"test_runs", result.test_runs},
                   {"notes", result.notes}});
}

std::string init_json(const discover::InitResult& result) {
  const discover::Discovery& found = result.discovery;
  return document({{"path", result.file.string()},
                   {"written", result.written},
                   {"added", result.added},
                   {"runner", result.runner},
                   {"units", array_of(result.units, unit_fields)},
                   {"handoffs", array_of(found.handoffs,
                                         [](const discover::Found& each) {
                                           Json fields = handoff_fields(each.handoff);
                                           fields["crossing"] = each.crossing;
                                           return fields;
                                         })},
                   {"unguarded", array_of(found.unguarded, gap_fields)},
                   {"undecided", array_of(found.undecided, gap_fields)},
                   {"test_runs", result.test_runs},
                   {"notes", found.notes}});
}

std::string new_task_json(const author::NewTask& task) {
  return document({{"path", task.folder.string()},
                   {"written", task.soundness.holds()},
                   {"units", array_of(task.config.graph.units, unit_fields)},
                   {"handoffs", array_of(task.config.graph.handoffs, handoff_fields)},
                   {"unguarded", array_of(task.discovery.unguarded, gap_fields)},
                   {"undecided", array_of(task.discovery.undecided, gap_fields)},
                   {"stubs", task.stubs},
                   {"spared", task.spared},
                   {"task", soundness_fields(task.soundness)},
                   {"notes", task.discovery.notes}});
}

std::string history_chain_json(const author::HistoryChain& chain) {
  return document({{"path", chain.folder.string()},
                   {"written", !chain.requests.empty()},
                   {"requests", array_of(chain.requests,
                                         [](const Request& request) {
                                           return Json{{"id", request.id},
                                                       {"reference", request.reference},
                                                       {"tests", request.tests}};
                                         })},
                   {"commits", chain.commits},
                   {"folded", chain.folded},
                   {"notes", chain.notes}});
}

}  // namespace handoff::render
