#include "record/json_parts.hpp"
#include "render/report.hpp"

namespace handoff::render {
namespace {

using analysis::Estimate;
using record::array_of;

void add(Json& fields, const std::string& name, const Estimate& estimate) {
  const auto& interval = estimate.interval;
  fields[name] = or_null(estimate.mean);
  fields[name + "_interval"] = interval ? Json::array({interval->low, interval->high}) : Json();
}

Json key_fields(const analysis::Key& key) {
  return {{"model", or_null(key.model)},
          {"protocol", or_null(key.protocol)},
          {"name", key.name},
          {"agent", or_null(key.agent)},
          {"setting", key.setting},
          {"notice", key.notice}};
}

Json agreement_fields(const analysis::Agreement& each) {
  return {{"scope", each.scope},
          {"points", each.points},
          {"pearson", or_null(each.pearson)},
          {"spearman", or_null(each.spearman)},
          {"gap", or_null(each.gap)},
          {"masked_share", or_null(each.masked.rate())}};
}

Json point_fields(const analysis::ClosurePoint& point) {
  return {{"at", point.at},
          {"first_closures", point.first_closures},
          {"in_window", point.in_window},
          {"closed", point.closed}};
}

Json count_fields(const analysis::Scores& scores) {
  Json fields = key_fields(scores.key);
  fields.update({{"scripted", scores.scripted},
                 {"runs", scores.runs},
                 {"invalid", scores.invalid},
                 {"tasks", scores.repeats.size()}});
  return fields;
}

Json successes_of(const analysis::Scores& scores) {
  return scores.successes.whole > 0 ? Json(scores.successes.part) : Json();
}

Json task_scores(const analysis::Scores& scores, const std::string& task) {
  Json fields{{"task", task}, {"runs", scores.repeats.at(task)}};
  for (const auto& [name, estimate] : scores.of) {
    const auto found = estimate.by_task.find(task);
    const Sample values = found == estimate.by_task.end() ? Sample{} : found->second;
    fields[name] = or_null(mean(values));
    fields[name + "_spread"] =
        values.empty() ? Json() : or_null(analysis::spread_of({{task, values}}));
  }
  return fields;
}

/// A metric that `fields` has already keeps its place, and so its column in CSV.
void add_metrics(Json& fields, const analysis::Scores& scores) {
  for (const auto& [name, estimate] : scores.of) add(fields, name, estimate);
  fields["repeats"] = scores.fewest_and_most_repeats().first;
  for (const auto& [name, estimate] : scores.of)
    fields[name + "_spread"] = or_null(analysis::spread_of(estimate.by_task));
  fields["by_task"] =
      array_of(scores.repeats, [&](const auto& each) { return task_scores(scores, each.first); });
}

Json group_fields(const analysis::Group& group) {
  Json fields = count_fields(group);
  fields["successes"] = successes_of(group);
  for (const char* name : {"adpr", "test_pass_rate"}) add(fields, name, group.of.at(name));
  add(fields, "drs", group.drs);
  add(fields, "tokens", group.tokens);
  add(fields, "cost", group.cost);
  fields.update({{"handoffs", group.resolved.whole},
                 {"resolved", group.resolved.part},
                 {"regressions", group.regressions},
                 {"window_share", or_null(group.window.rate())},
                 {"window_share_by_schedule", or_null(group.window_by_schedule)},
                 {"last_merge_in_window", or_null(group.last_merge_in_window.rate())},
                 {"interference_rate", or_null(group.interference.rate())},
                 {"interference_runs", group.interference.whole},
                 {"agreement", agreement_fields(group.agreement)},
                 {"closure_by_progress", array_of(group.by_progress, point_fields)},
                 {"closure_by_checkpoint", array_of(group.by_checkpoint, point_fields)},
                 {"types", array_of(group.by_type, [](const auto& each) {
                    return Json{{"type", each.first},
                                {"handoffs", each.second.whole},
                                {"resolved", each.second.part}};
                  })}});
  add_metrics(fields, group);
  return fields;
}

Json test_fields(const analysis::Test& test) {
  const analysis::Need& need = test.need;
  return {{"p", test.p},
          {"corrected_p", test.corrected_p},
          {"significant", test.is_significant()},
          {"repeats", test.repeats},
          {"repeats_can_show", or_null(need.repeats_can_show)},
          {"more_repeats", need.repeats ? Json(*need.repeats - test.repeats) : Json()},
          {"tasks_needed", or_null(need.tasks)}};
}

Json difference_fields(const analysis::Difference& each) {
  Json fields = key_fields(each.to);
  fields.update({{"from_name", each.from.name},
                 {"from_setting", each.from.setting},
                 {"tasks", each.tasks},
                 {"out_of_scope", each.out_of_scope}});
  for (const auto& gain : each.gains) {
    add(fields, gain.metric->name, gain.estimate);
    fields[gain.metric->name + "_test"] = gain.test ? test_fields(*gain.test) : Json();
  }
  add(fields, "tokens", each.tokens);
  return fields;
}

Json chain_group_fields(const analysis::ChainGroup& group) {
  Json fields = count_fields(group);
  for (const char* name : {"final_pass", "strict_pass", "regressed"})
    add(fields, name, group.of.at(name));
  add(fields, "pass_at_issue", group.pass_at_issue);
  add(fields, "tokens", group.tokens);
  fields.update({{"ever_passed", or_null(group.ever_passed.rate())},
                 {"isolated_rate", or_null(group.isolated_rate)}});
  add(fields, "healing", group.healing);
  add(fields, "cost", group.cost);
  add_metrics(fields, group);
  return fields;
}

Json effort_fields(const analysis::Scores& scores) {
  const analysis::Effort& effort = scores.effort;
  return {{"name", scores.key.name},
          {"setting", scores.key.setting},
          {"seconds", or_null(effort.seconds)},
          {"agent_seconds", or_null(effort.agent_seconds)},
          {"conflicts", or_null(effort.conflicts)},
          {"rejections", or_null(effort.rejections)},
          {"stop_reasons", effort.stop_reasons}};
}

Json published_fields(const analysis::Scores& scores) {
  Json fields = count_fields(scores);
  fields.update({{"published_in", scores.key.source}, {"successes", successes_of(scores)}});
  add(fields, "tokens", scores.tokens);
  add_metrics(fields, scores);
  return fields;
}

Json neighbours_fields(const analysis::Neighbours& each) {
  Json fields{{"name", each.ours.key.name},
              {"setting", each.ours.key.setting},
              {"published_name", each.published.key.name},
              {"published_in", each.published.key.source},
              {"tasks", each.ours.repeats.size()}};
  for (const std::string name : {"adpr", "success", "test_pass_rate"}) {
    fields[name] = or_null(each.ours.of.at(name).mean);
    fields["published_" + name] = or_null(each.published.of.at(name).mean);
  }
  return fields;
}

Json notice_effect_fields(const analysis::NoticeEffect& each) {
  return {{"name", each.name},
          {"tasks", each.tasks},
          {"blind_runs", each.blind.whole},
          {"blind_interfering", each.blind.part},
          {"informed_runs", each.informed.whole},
          {"informed_interfering", each.informed.part},
          {"recoverable", each.recovered.whole},
          {"recovered", each.recovered.part}};
}

}  // namespace

Json report_fields(const analysis::Report& report) {
  const auto differences = [](const auto& list) { return array_of(list, difference_fields); };
  Json effort = array_of(report.groups, effort_fields);
  for (const auto& each : report.chains) effort.push_back(effort_fields(each));
  return {{"findings", findings_of(report)},
          {"seed", report.seed},
          {"groups", array_of(report.groups, group_fields)},
          {"agreement", array_of(report.agreement, agreement_fields)},
          {"frontiers", array_of(report.frontiers,
                                 [](const analysis::Frontier& each) {
                                   return Json{{"name", each.name},
                                               {"tasks", each.tasks},
                                               {"by_adpr", each.by_adpr},
                                               {"by_test_pass_rate", each.by_test_pass_rate},
                                               {"disagreement", each.disagreement}};
                                 })},
          {"tests", report.tests},
          {"from_single", differences(report.differences.from_baseline)},
          {"between_protocols", differences(report.differences.between_settings)},
          {"between_models", differences(report.differences.between_models)},
          {"blind_and_informed", array_of(report.notice_effects, notice_effect_fields)},
          {"chains", array_of(report.chains, chain_group_fields)},
          {"chains_from_unverified", differences(report.chain_differences.from_baseline)},
          {"chains_between_settings", differences(report.chain_differences.between_settings)},
          {"chains_between_models", differences(report.chain_differences.between_models)},
          {"effort", effort},
          {"published", array_of(report.published, published_fields)},
          {"beside_published", array_of(report.beside_published, neighbours_fields)},
          {"out_of_scope", report.out_of_scope},
          {"damaged", array_of(report.readings.damaged,
                               [](const analysis::Damage& each) {
                                 return Json{{"path", each.folder.string()},
                                             {"reason", each.reason}};
                               })},
          {"notes", report.notes}};
}

}  // namespace handoff::render
