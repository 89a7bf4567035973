#include <fmt/format.h>

#include <cmath>

#include "render/report.hpp"

namespace handoff::render {
namespace {

using analysis::Estimate;
using analysis::Report;

std::string ratio_text(const Ratio& ratio) {
  return ratio.whole == 0 ? "-" : fmt::format("{} of {}", ratio.part, ratio.whole);
}

std::string share_text(const Ratio& ratio) {
  return ratio.whole == 0 ? "-" : percent(ratio.rate()) + " (" + ratio_text(ratio) + ")";
}

std::string points(double difference) { return fmt::format("{:+}", std::lround(100 * difference)); }

template <typename Group>
std::string name_of(const Group& group) {
  return group.key.name + (group.scripted ? " (scripted)" : "");
}

template <typename Group>
std::string runs_of(const Group& group) {
  return std::to_string(group.runs) +
         (group.invalid == 0 ? "" : fmt::format(", {} invalid", group.invalid));
}

void add_group_tables(const Report& report, std::vector<ReportTable>& tables) {
  ReportTable scores{"Models and protocols",
                     "Means over tasks, with 95% intervals. Invalid runs are in no score.",
                     {"Model", "Protocol", "Runs", "Solved", "ADPR", "Test Pass Rate", "DRS",
                      "Tokens", "Closed", "Regressions"}};
  ReportTable window{"The hopping window",
                     "First closures with 0.5 < k/T ≤ 0.75, beside the share if every merge were "
                     "as likely to close a handoff.",
                     {"Model", "Protocol", "In the window", "By the schedule alone",
                      "Runs whose last merge is in it"}};
  ReportTable types{"By dependency type",
                    "Handoffs that are closed at the end.",
                    {"Model", "Protocol", "Type", "Closed"}};
  ReportTable interference{"Interference",
                           "Runs whose first rounds, merged, fail a test that none fails alone.",
                           {"Model", "Protocol", "Consumers", "Interfering"}};
  for (const auto& group : report.groups) {
    const std::string& name = group.key.name;
    const std::string& setting = group.key.setting;
    scores.rows.push_back({name_of(group), setting, runs_of(group), ratio_text(group.successes),
                           rate_text(group.adpr), rate_text(group.test_pass_rate),
                           decimal(group.drs.mean), amount_text(group.tokens.mean),
                           ratio_text(group.resolved), std::to_string(group.regressions)});
    if (group.window.whole > 0 && group.last_merge_in_window.whole > 0) {
      window.rows.push_back({name, setting, share_text(group.window),
                             percent(group.window_by_schedule),
                             ratio_text(group.last_merge_in_window)});
    }
    for (const auto& [type, closed] : group.by_type)
      types.rows.push_back({name, setting, type, share_text(closed)});
    if (group.interference.whole > 0)
      interference.rows.push_back({name, group.key.protocol,
                                   group.key.notice ? "informed" : "blind",
                                   share_text(group.interference)});
  }
  tables.insert(tables.end(), {scores, window, types, interference});
}

std::string names_of(const analysis::Key& from, const analysis::Key& to) {
  return to.name + (from.name == to.name ? "" : " less " + from.name);
}

std::string signed_amount(std::optional<double> amount) {
  return (amount > 0 ? "+" : "") + amount_text(amount);
}

ReportTable differences(ReportTable table, const std::vector<analysis::Difference>& all) {
  table.note = "Paired by task, in points of percentage, with 95% intervals.";
  append(table.headings, Strings{"Protocol", "Tasks", "ADPR", "Test Pass Rate", "Tokens"});
  for (const auto& each : all) {
    table.rows.push_back({names_of(each.from, each.to), each.to.setting,
                          std::to_string(each.tasks()), points_text(each.adpr),
                          points_text(each.test_pass_rate), signed_amount(each.tokens.mean)});
  }
  return table;
}

ReportTable differences(ReportTable table, const std::vector<analysis::ChainDifference>& all) {
  table.note = "Paired by chain, in points of percentage, with 95% intervals.";
  append(table.headings,
         Strings{"Setting", "Chains", "Final pass", "Strict pass", "Regressed", "Tokens"});
  for (const auto& each : all) {
    table.rows.push_back({names_of(each.from, each.to), each.to.setting,
                          std::to_string(each.tasks()), points_text(each.final_pass),
                          points_text(each.strict_pass), points_text(each.regressed),
                          signed_amount(each.tokens.mean)});
  }
  return table;
}

ReportTable agreement(const Report& report) {
  ReportTable table{"Test Pass Rate against ADPR",
                    "The gap is Test Pass Rate less ADPR, in points. Masked: at or over 80% of the "
                    "tests, with ADPR under 50%.",
                    {"Over", "Points", "Pearson", "Spearman", "Gap", "Masked"}};
  for (const auto& each : report.agreement) {
    if (each.gap) {
      table.rows.push_back({each.scope, std::to_string(each.points), decimal(each.pearson),
                            decimal(each.spearman), points(*each.gap), share_text(each.masked)});
    }
  }
  return table;
}

ReportTable frontiers(const Report& report) {
  ReportTable table{
      "Pareto frontiers",
      "The protocols that no other beats on both tokens and the measure, cheapest first.",
      {"Model", "By ADPR", "By Test Pass Rate", "On one only"}};
  for (const auto& each : report.frontiers)
    table.rows.push_back({each.name, join(each.by_adpr, ", "), join(each.by_test_pass_rate, ", "),
                          join(each.disagreement, ", ")});
  return table;
}

ReportTable chains(const Report& report) {
  ReportTable table{
      "Chains",
      "Means over chains, with 95% intervals. The isolated rate is that of single requests.",
      {"Model", "Setting", "Runs", "Final pass", "Strict pass", "Regressed", "At the step issued",
       "Isolated", "Ever passed", "Tokens"}};
  for (const auto& each : report.chains) {
    table.rows.push_back({name_of(each), each.key.setting, runs_of(each),
                          rate_text(each.final_pass), rate_text(each.strict_pass),
                          percent(each.regressed.mean), percent(each.pass_at_issue.mean),
                          percent(each.isolated_rate), ratio_text(each.ever_passed),
                          amount_text(each.tokens.mean)});
  }
  return table;
}

}  // namespace

std::string rate_text(const Estimate& estimate) {
  const auto& interval = estimate.interval;
  return percent(estimate.mean) +
         (interval ? " (" + percent(interval->low) + " to " + percent(interval->high) + ")" : "");
}

std::string points_text(const Estimate& estimate) {
  if (!estimate.mean) return "-";
  const auto& interval = estimate.interval;
  return points(*estimate.mean) +
         (interval ? " (" + points(interval->low) + " to " + points(interval->high) + ")" : "");
}

std::string amount_text(std::optional<double> amount) {
  if (!amount) return "-";
  if (std::abs(*amount) >= 1e6) return fmt::format("{:.1f}M", *amount / 1e6);
  return std::abs(*amount) >= 1e4 ? fmt::format("{:.0f}k", *amount / 1e3)
                                  : fmt::format("{:.0f}", *amount);
}

std::vector<ReportTable> report_tables(const Report& report) {
  std::vector<ReportTable> tables;
  add_group_tables(report, tables);
  tables.insert(
      tables.begin() + 1,
      {differences({.title = "Differences from single", .headings = {"Model"}}, report.from_single),
       differences({.title = "Differences between models", .headings = {"Models"}},
                   report.between_models),
       agreement(report), frontiers(report)});
  tables.insert(
      tables.end(),
      {chains(report),
       differences({.title = "Chains: differences from verify off", .headings = {"Model"}},
                   report.chains_from_unverified),
       differences({.title = "Chains: differences between models", .headings = {"Models"}},
                   report.chains_between_models)});
  ReportTable damaged{"Left out", "These folders are damaged.", {"Folder", "Why"}};
  for (const auto& [folder, reason] : report.readings.damaged)
    damaged.rows.push_back({folder, reason});
  tables.push_back(damaged);
  std::erase_if(tables, [](const ReportTable& table) { return table.rows.empty(); });
  return tables;
}

}  // namespace handoff::render
