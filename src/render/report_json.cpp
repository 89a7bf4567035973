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

Json group_fields(const analysis::Group& group) {
  Json fields = key_fields(group.key);
  fields.update({{"scripted", group.scripted},
                 {"runs", group.runs},
                 {"invalid", group.invalid},
                 {"tasks", std::max(group.adpr.tasks, group.test_pass_rate.tasks)},
                 {"successes", group.successes.whole > 0 ? Json(group.successes.part) : Json()}});
  add(fields, "adpr", group.adpr);
  add(fields, "test_pass_rate", group.test_pass_rate);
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
  return fields;
}

Json pair_fields(const analysis::Key& from, const analysis::Key& to, std::size_t tasks) {
  Json fields = key_fields(to);
  fields.update({{"from_name", from.name}, {"from_setting", from.setting}, {"tasks", tasks}});
  return fields;
}

Json difference_fields(const analysis::Difference& each) {
  Json fields = pair_fields(each.from, each.to, each.tasks());
  add(fields, "adpr", each.adpr);
  add(fields, "test_pass_rate", each.test_pass_rate);
  add(fields, "tokens", each.tokens);
  return fields;
}

Json chain_difference_fields(const analysis::ChainDifference& each) {
  Json fields = pair_fields(each.from, each.to, each.tasks());
  add(fields, "final_pass", each.final_pass);
  add(fields, "strict_pass", each.strict_pass);
  add(fields, "regressed", each.regressed);
  add(fields, "tokens", each.tokens);
  return fields;
}

Json chain_group_fields(const analysis::ChainGroup& group) {
  Json fields = key_fields(group.key);
  fields.update({{"scripted", group.scripted},
                 {"runs", group.runs},
                 {"invalid", group.invalid},
                 {"tasks", group.final_pass.tasks}});
  add(fields, "final_pass", group.final_pass);
  add(fields, "strict_pass", group.strict_pass);
  add(fields, "regressed", group.regressed);
  add(fields, "pass_at_issue", group.pass_at_issue);
  add(fields, "tokens", group.tokens);
  fields.update({{"ever_passed", or_null(group.ever_passed.rate())},
                 {"isolated_rate", or_null(group.isolated_rate)}});
  return fields;
}

}  // namespace

Json report_fields(const analysis::Report& report) {
  return {
      {"findings", findings_of(report)},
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
      {"from_single", array_of(report.from_single, difference_fields)},
      {"between_models", array_of(report.between_models, difference_fields)},
      {"chains", array_of(report.chains, chain_group_fields)},
      {"chains_from_unverified", array_of(report.chains_from_unverified, chain_difference_fields)},
      {"chains_between_models", array_of(report.chains_between_models, chain_difference_fields)},
      {"damaged", array_of(report.readings.damaged,
                           [](const analysis::Damage& each) {
                             return Json{{"path", each.folder.string()}, {"reason", each.reason}};
                           })},
      {"notes", report.notes}};
}

}  // namespace handoff::render
