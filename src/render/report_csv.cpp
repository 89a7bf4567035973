#include <fmt/format.h>

#include "core/history.hpp"
#include "render/report.hpp"
#include "sys/json.hpp"

namespace handoff::render {
namespace {

/// RFC 4180. An apostrophe keeps a spreadsheet from taking text for a formula.
std::string text_cell(const std::string& text) {
  std::string cell = printable(text);
  if (!trim(cell).empty() && contains("=+-@", trim(cell).substr(0, 1))) cell.insert(0, "'");
  if (cell.find_first_of(",;\"\n\r\t") == std::string::npos) return cell;
  return "\"" + replace_all(cell, "\"", "\"\"") + "\"";
}

std::string csv_cell(const Json& value) {
  if (value.is_null()) return "";
  return value.is_string() ? text_cell(value) : dump(value);
}

/// A group's numbers and names, with an interval as two columns.
Json flattened(const Json& group) {
  Json flat = Json::object();
  for (const auto& [name, value] : group.items()) {
    if (name.ends_with("_interval")) {
      flat[replace_all(name, "interval", "low")] = value.is_null() ? value : value.at(0);
      flat[replace_all(name, "interval", "high")] = value.is_null() ? value : value.at(1);
    } else if (value.is_primitive()) {
      flat[name] = value;
    }
  }
  return flat;
}

/// With a column for each stop reason, whether or not a round ended for it.
Json effort_columns(const Json& effort) {
  Json flat = flattened(effort);
  const Json& reasons = effort.at("stop_reasons");
  for (const std::string reason : {stop::finished, stop::crashed, stop::deadline, stop::responses,
                                   stop::tokens, stop::cost, stop::context})
    flat["stopped_" + reason] = reasons.empty() ? Json() : Json(0);
  for (const auto& [reason, rounds] : reasons.items()) flat["stopped_" + reason] = rounds;
  return flat;
}

class LongForm {
 public:
  void add(const analysis::Observation& run) {
    start_ = join(Strings{text_cell(run.folder), text_cell(run.task), text_cell(run.model),
                          text_cell(run.agent), text_cell(run.protocol), text_cell(run.setting),
                          run.valid ? "valid" : "invalid"},
                  ",");
    row("valid", run.valid);
    if (!run.valid) return;
    row("success", run.success);
    row("adpr", run.adpr());
    row("test_pass_rate", run.test_pass_rate);
    row("drs", run.drs());
    row("tokens", run.tokens);
    row("cost", run.cost);
    row("interference", run.interferes);
    row("reward", run.reward);
    row("seconds", run.seconds);
    row("agent_seconds", run.agent_seconds);
    row("conflicts", run.conflicts);
    row("rejections", run.rejections);
    for (const auto& [reason, rounds] : run.stop_reasons)
      row("stopped", rounds, text_cell(reason) + ",,");
    for (const auto& edge : run.edges) add(edge);
    if (run.chain) add(*run.chain);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void add(const analysis::Edge& edge) {
    const std::string item = text_cell(edge.id) + "," + text_cell(edge.type) + ",";
    const Trajectory way = edge.trajectory();
    row("resolved", way.closed(), item);
    row("first", way.first, item);
    row("stable", way.stable, item);
    row("regressions", way.regressions, item);
    for (std::size_t step = 0; step < edge.states.size(); ++step)
      row("closed", edge.states[step].ends_with('1'), item + std::to_string(step + 1));
  }

  void add(const analysis::ChainFacts& chain) {
    row("final_pass", chain.final_pass);
    row("strict_pass", chain.strict_pass);
    row("regressed", chain.regressed);
    row("pass_at_issue", chain.pass_at_issue);
    for (std::size_t step = 0; step < chain.steps.size(); ++step) {
      const std::string item = text_cell(chain.steps[step].id) + ",," + std::to_string(step + 1);
      row("passed", chain.steps[step].passed, item);
      row("repairs", chain.steps[step].repairs, item);
    }
  }

  void row(const char* metric, std::optional<double> value, const std::string& item = ",,") {
    if (value) text_ += fmt::format("{},{},{},{}\n", start_, item, metric, *value);
  }

  std::string text_ =
      "run,task,model,agent,protocol,setting,status,item,type,checkpoint,metric,value\n";
  std::string start_;
};

}  // namespace

std::string report_csv(const analysis::Report& report) {
  const Json fields = report_fields(report);
  std::vector<Json> rows;
  for (const char* list : {"groups", "chains"}) {
    for (const auto& group : fields.at(list)) {
      const Json& effort = fields.at("effort").at(rows.size());
      rows.emplace_back(flattened(group)).update(effort_columns(effort));
    }
  }
  for (const auto& group : fields.at("published")) rows.push_back(flattened(group));
  Strings columns;
  for (const auto& row : rows) {
    for (const auto& [name, value] : row.items()) {
      if (!has(columns, name)) columns.push_back(name);
    }
  }
  Strings headings;
  for (const auto& column : columns) headings.push_back(text_cell(column));
  std::string text = join(headings, ",") + "\n";
  for (const auto& row : rows) {
    Strings cells;
    for (const auto& column : columns) cells.push_back(csv_cell(member(row, column)));
    text += join(cells, ",") + "\n";
  }
  return text;
}

std::string report_long_csv(const analysis::Report& report) {
  LongForm form;
  for (const auto& run : report.readings.runs) form.add(run);
  return form.text();
}

}  // namespace handoff::render
