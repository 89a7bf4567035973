#include <fmt/format.h>

#include <algorithm>

#include "record/run_folder.hpp"
#include "render/chain.hpp"
#include "render/score_text.hpp"

namespace handoff::render {
namespace {

constexpr std::size_t most_chain_failures = 5;

Line state_of(const StepResult& step) {
  Line words{step.passed() ? Span{"passed", Tone::good} : Span{"failed", Tone::bad}};
  if (step.repairs > 0)
    words.emplace_back(" after " + counted(static_cast<std::size_t>(step.repairs), "repair"));
  if (step.false_alarms > 0) words.emplace_back(", on a false alarm");
  if (!step.passed() && step.last.request_passes && step.last.broken.empty())
    words.emplace_back(", on earlier requests' tests only");
  if (!step.last.broken.empty())
    words.emplace_back(", broke " + counted(step.last.broken.size(), "test"));
  if (step.last.stop_reason != stop::finished)
    words.emplace_back(", agent: " + step.last.stop_reason, Tone::warning);
  return words;
}

void list_steps(Page& page, const ChainResult& result) {
  std::vector<Row> rows;
  for (std::size_t index = 0; index < result.chain.requests.size(); ++index) {
    const Request& request = result.chain.requests[index];
    const std::string name = result.chain.branch.empty()
                                 ? request.id
                                 : request.id + ". " + head(first_line(request.instruction), 60);
    if (index < result.steps.size()) {
      rows.push_back({{mark_of(result.steps[index])}, {name}, state_of(result.steps[index])});
    } else {
      rows.push_back({{{"·", Tone::faint}}, {{name, Tone::faint}}, {{"not reached", Tone::faint}}});
    }
  }
  page.table(rows);
  page.gap();
}

void list_metrics(Page& page, const ChainResult& result) {
  std::vector<Row> rows;
  const auto add = [&](const char* name, const Ratio& ratio) {
    if (ratio.whole > 0)
      rows.push_back(
          {{name}, {fmt::format("{} ({} of {})", percent(ratio.rate()), ratio.part, ratio.whole)}});
  };
  const auto yes_or_no = [](bool value) { return Line{value ? "yes" : "no"}; };
  rows.push_back({{"Final pass"}, yes_or_no(result.final_pass())});
  rows.push_back({{"Strict pass"}, yes_or_no(result.strict_pass())});
  rows.push_back({{"Regressed"}, yes_or_no(result.regressed())});
  add("Passed at the step issued", result.pass_at_issue);
  add("Failures ever repaired", result.repaired);
  add("Missed, with its own tests passing", result.missed_with_own_pass);
  add("Missed, with no own tests passing", result.missed_without_own_pass);
  add("Reviewer right", result.reviewer_right);
  page.table(rows);
}

void explain_stop(Page& page, const ChainResult& result, const Path& folder) {
  const auto accepted = static_cast<std::size_t>(
      std::ranges::count_if(result.steps, [](const auto& step) { return !step.commit.empty(); }));
  if (accepted > 0) {
    page.line({fmt::format("{} of {} accepted, on the branch ", accepted,
                           counted(result.chain.requests.size(), "request")),
               {result.chain.branch, Tone::strong},
               "."});
  }
  if (!result.valid || result.final_pass() || result.steps.empty()) return;
  page.line({{"Stopped at request " + result.steps.back().request.id + ".", Tone::bad},
             " Its last attempt is in " +
                 record::RunFolder{folder}.patch(result.steps.back().last.turn.name).string()});
  page.line(
      {"To try it again, add --resume. You may first edit the request, or commit to the branch."});
}

}  // namespace

Span mark_of(const StepResult& step) {
  if (!step.passed()) return {"○", Tone::bad};
  return step.first.passed() ? Span{"●", Tone::good} : Span{"◐", Tone::warning};
}

Page chain_page(const ChainResult& result, const Path& folder) {
  const RunStarted& setup = result.setup;
  Page page;
  page.line({{setup.task, Tone::strong},
             ", agent " + head(first_line(setup.agent), 60),
             setup.model.empty() ? "" : " with " + setup.model,
             setup.scripted ? " (scripted)" : "",
             ", verify " + result.chain.verify,
             result.chain.isolated ? ", isolated" : ""});
  page.gap();
  list_steps(page, result);
  if (!result.steps.empty() && !result.steps.back().passed()) {
    page.line({"After ", {result.steps.back().request.id, Tone::strong}, ", these do not pass:"});
    list_failures(page, result.steps.back().last.failing, most_chain_failures);
    page.gap();
  }
  Findings asides = result.findings();
  std::erase_if(asides, std::mem_fn(&Finding::refuses));
  list_findings(page, asides);
  page.gap();
  list_notes(page, result.notes);
  page.gap();
  if (!result.chain.branch.empty()) {
    explain_stop(page, result, folder);
  } else if (result.valid) {
    list_metrics(page, result);
  }
  if (result.spending.calls > 0) page.line({"In all: " + spent(result.spending)});
  if (result.repair_spending.calls > 0) page.line({"On repairs: " + spent(result.repair_spending)});
  if (!result.valid)
    page.line({{"The chain did not finish. To go on with it, add --resume.", Tone::bad}});
  page.line({{"Recorded in " + folder.string(), Tone::faint}});
  return page;
}

}  // namespace handoff::render
