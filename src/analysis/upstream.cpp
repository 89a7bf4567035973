#include <algorithm>
#include <map>

#include "analysis/reading.hpp"
#include "sys/encoding.hpp"
#include "sys/error.hpp"
#include "sys/json.hpp"

namespace handoff::analysis {
namespace {

constexpr auto checkpoints_file = "dependency_probe_checkpoints.jsonl";
constexpr auto bundle_file = "run_bundle.json";

std::string text_in(const Path& file) {
  return sys::decode_text(sys::read_file(file)).value_or("?");
}

/// Null if the bundle has no such file.
Json read_object(const Path& file) {
  if (!sys::path_exists(file)) return nullptr;
  Json object = parse_object(text_in(file));
  if (object.is_null()) throw UsageError(file.filename().string() + " is not a JSON object");
  return object;
}

std::string first_of(const Strings& texts) {
  const auto found = std::ranges::find_if(texts, [](const auto& text) { return !text.empty(); });
  return found == texts.end() ? "" : *found;
}

std::vector<Json> read_records(const Path& file) {
  std::vector<Json> records;
  for (const auto& line : sys::path_exists(file) ? split(text_in(file), '\n') : Strings{}) {
    if (trim(line).empty()) continue;
    if (records.emplace_back(parse_object(line)).is_null())
      throw UsageError(file.filename().string() + ": record " + std::to_string(records.size()) +
                       " is not a JSON object");
  }
  return records;
}

bool is_final(const Json& record) {
  return text_of(record, "checkpoint_type") == "final_integrated";
}

std::string state_in(const Json& result) {
  std::string digits;
  for (const char* name : {"upstream", "downstream", "integrated"}) {
    const Json& passed = member(member(member(result, "groups"), name), "passed");
    digits += passed.is_null() ? '-' : passed == true ? '1' : '0';
  }
  return digits;
}

std::vector<TestResult> upstream_failures(const Json& result, const Json& record) {
  std::vector<TestResult> failing;
  for (const auto& selector : member(member(member(result, "groups"), "integrated"), "selectors")) {
    const std::string status = text_of(
        member(member(record, "probe_test_results"), selector.get<std::string>()), "status");
    if (!status.empty() && status != "passed")
      failing.push_back({selector, parse_outcome(status).value_or(Outcome::missing)});
  }
  return failing;
}

/// The paper counts integrated checkpoints only, in the order of their steps.
void follow_edges(std::vector<Json> records, const Json& manifest, Observation& run) {
  std::erase_if(records, [](const Json& record) {
    return text_of(record, "workspace_kind") != "integrated_workspace";
  });
  std::ranges::stable_sort(records, {}, [](const Json& record) {
    return std::pair(number_of(record, "logical_step"), text_of(record, "recorded_at"));
  });
  for (const auto& record : records) {
    run.checkpoints.push_back(
        first_of({text_of(record, "checkpoint_id"), text_of(record, "checkpoint_type")}));
    for (const auto& result : member(record, "dependency_results")) {
      const std::string id = result.at("dependency_id");
      auto edge = std::ranges::find(run.edges, id, &Edge::id);
      if (edge == run.edges.end()) {
        edge = run.edges.insert(
            edge, {id, text_of(result, "producer_agent"), text_of(result, "consumer_agent"),
                   text_of(result, "dependency_type")});
      }
      edge->states.resize(run.checkpoints.size() - 1, "--0");
      edge->states.push_back(state_in(result));
      edge->failing = upstream_failures(result, record);
    }
  }
  for (auto& edge : run.edges) {
    edge.states.resize(run.checkpoints.size(), "--0");
    for (const auto& point : member(manifest, "dependency_points")) {
      if (text_of(point, "dependency_id") == edge.id) edge.type = text_of(point, "dependency_type");
    }
  }
}

void take_final_test(const Json& final_test, const Path& folder, Observation& run) {
  const Json summary = final_test.contains("passed")
                           ? final_test
                           : member(read_object(folder / "report.json"), "summary");
  const auto collected = number_of(summary, summary.contains("collected") ? "collected" : "total");
  if (collected)
    run.test_pass_rate = *collected > 0 ? number_of(summary, "passed").value_or(0) / *collected : 0;
  // The paper's success also needs every edge closed.
  if (member(final_test, "success").is_boolean())
    run.success = final_test.at("success") == true && run.adpr().value_or(1) == 1;
}

}  // namespace

std::string our_protocol(const std::string& theirs) {
  static const std::map<std::string, std::string> names{{"serial_specialists", "serial"},
                                                        {"caid_manager", "async-manager-ro"}};
  return names.contains(theirs) ? names.at(theirs) : replace_all(theirs, "_", "-");
}

std::string our_task(const std::string& theirs) { return theirs.substr(theirs.find(':') + 1); }

bool is_upstream_bundle(const Path& folder) {
  return sys::path_exists(folder / checkpoints_file) || sys::path_exists(folder / bundle_file);
}

Observation read_upstream_bundle(const Path& folder) {
  const Json bundle = read_object(folder / bundle_file);
  const Json cost = read_object(folder / "cost.json");
  const std::vector<Json> records = read_records(folder / checkpoints_file);
  if (bundle.is_null() && records.empty())
    throw UsageError(std::string(checkpoints_file) + " is empty");
  const std::string task = first_of({text_of(bundle, "task_id"),
                                     records.empty() ? "" : text_of(records.front(), "task_id"),
                                     text_of(bundle, "source_task_id")});
  const std::string status = text_of(bundle, "status");
  Observation run{.task = our_task(task),
                  .model = first_of({text_of(member(bundle, "provenance"), "model"),
                                     text_of(cost, "model"), text_of(bundle, "model")}),
                  .agent = text_of(member(bundle, "agent_adapter"), "name"),
                  .protocol = our_protocol(
                      first_of({text_of(bundle, "protocol"),
                                text_of(read_object(folder / "protocol.json"), "protocol")})),
                  .valid = status.empty() || status == "valid",
                  .tokens = number_of(member(cost, "total"), "total_tokens"),
                  .cost = number_of(member(cost, "total"), "cost"),
                  .seconds = number_of(member(cost, "total"), "wall_clock_duration")};
  if (!run.valid) run.reason = "the bundle's status is " + status;
  if (status.empty() && std::ranges::none_of(records, is_final)) {
    run.valid = false;
    run.reason = "the bundle has no status and no final checkpoint";
  }
  run.unofficial = member(member(bundle, "eligibility"), "official_aggregate") == false;
  // No other protocol ends without a record of a specialist's work.
  if (run.protocol.empty() && records.size() == 1 && is_final(records.front()))
    run.protocol = "single";
  run.setting = run.protocol;
  const std::string specialists = text_of(cost, "subagent_model");
  if (!specialists.empty() && specialists != run.model && run.protocol != "single")
    run.setting += ", with specialists on " + specialists;
  follow_edges(records, read_object(folder / "metrics_snapshot.json"), run);
  take_final_test(member(bundle, "final_test"), folder, run);
  return run;
}

}  // namespace handoff::analysis
