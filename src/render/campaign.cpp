#include "render/campaign.hpp"

#include <fmt/format.h>

#include <map>

#include "record/json_parts.hpp"
#include "render/report.hpp"
#include "render/score_text.hpp"

namespace handoff::render {
namespace {

constexpr std::size_t most_reasons = 10;

std::string charges_text(const Charges& spent) {
  return amount_text(static_cast<double>(spent.tokens)) + " tokens" +
         (spent.cost > 0 ? fmt::format(", cost {:.2f}", spent.cost) : "");
}

/// A row for each agent and setting.
void draw_matrix(Page& page, const CampaignResult& result) {
  std::vector<std::pair<std::string, std::string>> order;
  std::map<std::pair<std::string, std::string>, std::map<CellStatus, std::size_t>> counts;
  Strings tasks;
  for (const auto& run : result.runs) {
    if (!counts.contains({run.agent, run.setting})) order.emplace_back(run.agent, run.setting);
    ++counts[{run.agent, run.setting}][run.state.status];
    if (tasks.empty() || tasks.back() != run.task) tasks.push_back(run.task);
  }
  tasks = distinct(tasks);
  page.line({{counted(tasks.size(), "task"), Tone::strong}, ": " + head(join(tasks, ", "), 600)});
  page.gap();
  std::vector<Row> rows(1);
  for (const char* heading : {"agent", "setting", "valid", "invalid", "missing"})
    rows.front().push_back({{heading, Tone::faint}});
  for (const auto& key : order) {
    Row& row = rows.emplace_back(Row{{key.first}, {key.second}});
    for (const auto status : {CellStatus::valid, CellStatus::invalid, CellStatus::missing})
      row.push_back({std::to_string(counts[key][status])});
  }
  page.table(rows);
}

void list_reasons(Page& page, const CampaignResult& result) {
  std::map<std::string, Strings> folders;
  for (const auto& run : result.runs) {
    if (run.state.status == CellStatus::invalid) folders[run.state.reason].push_back(run.folder);
  }
  std::size_t shown = 0;
  for (const auto& [reason, of_reason] : folders) {
    if (++shown > most_reasons) break;
    page.gap();
    page.line({{"Invalid: ", Tone::bad},
               of_reason.front(),
               of_reason.size() > 1 ? fmt::format(" and {} more", of_reason.size() - 1) : ""});
    page.block(reason, 2, 6);
  }
}

std::string ceiling_text(const CampaignResult& result) {
  Strings caps;
  if (result.most_tokens) caps.push_back(fmt::format("{:.0f} tokens", *result.most_tokens));
  if (result.most_cost) caps.push_back(fmt::format("a cost of {:.2f}", *result.most_cost));
  if (caps.empty())
    return "Nothing caps what they spend. Set `tokens` or `cost` under [budget] or [each_run].";
  return "They can spend " + join(caps, " and ") + " at most" +
         (result.most_tokens == 0.0 ? "." : ", and what the calls under way at a cap add.");
}

}  // namespace

void follow_campaign(Panel& panel, const Standing& standing) {
  panel.show_step(fmt::format("runs; {} under way, {} invalid; {}", standing.running,
                              standing.invalid, charges_text(standing.spent)),
                  standing.valid + standing.invalid, standing.total);
}

Page campaign_page(const CampaignResult& result) {
  Page page;
  draw_matrix(page, result);
  list_reasons(page, result);
  page.gap();
  list_notes(page, result.notes);
  page.gap();
  const std::size_t valid = result.count(CellStatus::valid);
  page.line({fmt::format("Valid: {} of {}. Spent: {}.", valid, counted(result.runs.size(), "run"),
                         charges_text(result.spent))});
  if (valid < result.runs.size()) {
    page.line(
        {fmt::format("{} {} to do. ", result.dry_run ? "There would be" : "Run this again for the",
                     result.runs.size() - valid) +
         ceiling_text(result)});
  }
  if (valid > 0)
    page.line({"Next: ",
               {"handoff report " + shell_quote(result.out) + " --out report.html", Tone::strong}});
  return page;
}

std::string campaign_json(const CampaignResult& result) {
  return record::document(
      {{"path", result.out},
       {"dry_run", result.dry_run},
       {"valid", result.count(CellStatus::valid)},
       {"invalid", result.count(CellStatus::invalid)},
       {"missing", result.count(CellStatus::missing)},
       {"spent", {{"tokens", result.spent.tokens}, {"cost", result.spent.cost}}},
       {"most", {{"tokens", or_null(result.most_tokens)}, {"cost", or_null(result.most_cost)}}},
       {"runs", record::array_of(result.runs,
                                 [](const CampaignResult::Run& run) {
                                   return Json{{"task", run.task},
                                               {"agent", run.agent},
                                               {"model", or_null(run.model)},
                                               {"setting", run.setting},
                                               {"repeat", run.repeat},
                                               {"path", run.folder},
                                               {"status", to_string(run.state.status)},
                                               {"reason", or_null(run.state.reason)}};
                                 })},
       {"notes", result.notes}});
}

}  // namespace handoff::render
