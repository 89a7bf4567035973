#include "render/text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "render/score_text.hpp"

namespace handoff::render {
namespace {

void list_mishaps(Page& page, const RunResult& result) {
  page.gap();
  for (const auto& artifact : result.artifacts) {
    if (artifact.stop_reason == stop::crashed) {
      page.line({artifact.turn.name,
                 {fmt::format(" crashed, with exit code {}", artifact.exit_code), Tone::warning}});
    } else if (artifact.stop_reason != stop::finished) {
      page.line({artifact.turn.name, {" was stopped: " + artifact.stop_reason, Tone::warning}});
    }
  }
  for (const auto& each : result.integrations) {
    if (each.landed() || each.status == status::no_change) continue;
    page.line({each.turn.name,
               {" did not land: " + each.status, Tone::warning},
               " ",
               each.detail.empty() ? head(join(each.paths, ", "), 200) : each.detail});
  }
}

/// "pytest", or "pytest, vitest in 3 projects, and 2 checks".
std::string what_ran(const check::CheckResult& result) {
  const auto& [projects, checks] = result.setup;
  Strings runners{result.runner};
  for (const auto& each : projects) runners.push_back(each.settings.runner);
  return join(distinct(runners), ", ") +
         (projects.size() > 1 ? " in " + counted(projects.size(), "project") : "") +
         (checks.empty() ? "" : ", and " + counted(checks.size(), "check"));
}

std::string what_was_reused(const check::CheckResult& result) {
  if (result.cached) return ", from the cache";
  if (result.tests_reused == 0) return "";
  return fmt::format("; ran {} and reused {}", counted(result.tests_run, "test"),
                     result.tests_reused);
}

}  // namespace

Page check_page(const check::CheckResult& result) {
  const Score& score = result.score;
  Page page;
  page.line(
      {{fmt::format("{}, with {}{}",
                    score.checkpoints.size() == 1 ? score.checkpoints.front().label
                                                  : counted(score.checkpoints.size(), "checkpoint"),
                    what_ran(result), what_was_reused(result)),
        Tone::faint}});
  page.gap();
  draw_trajectories(page, score);
  explain_open_handoffs(page, score, result.changed_units);
  explain_suite(page, score);
  // What fails now, or in an open handoff, has been shown.
  Findings findings = result.findings;
  std::erase_if(findings, [](const Finding& each) {
    return each.kind <= Finding::Kind::new_failing || (each.refuses() && !each.handoffs.empty());
  });
  list_findings(page, findings);
  for (const auto& conflict : result.conflicts) {
    page.gap();
    page.line(
        {{conflict.branch, Tone::strong}, {" does not merge", Tone::bad}, ". It conflicts in:"});
    page.block(join(conflict.paths, "\n"), 2, 10);
  }
  summarize(page, score);
  if (score.checkpoints.size() == 1 && score.resolved() < score.handoffs.size()) {
    page.line({{"To find the commit where a handoff broke, check a range: handoff check A..B",
                Tone::faint}});
  }
  if (result.cached && !result.holds())
    page.line({{"To run the tests again though nothing has changed: --no-cache", Tone::faint}});
  if (score.handoffs.empty())
    page.line({{"The tests decide. Optional, and slow: `handoff init` sets up stricter checks.",
                Tone::faint}});
  page.line(
      {result.holds() ? Span{"It holds.", Tone::good} : Span{"It does not hold.", Tone::bad}});
  return page;
}

Page run_page(const RunResult& result, const Path& folder) {
  const RunStarted& setup = result.setup;
  Page page;
  page.line({{setup.task, Tone::strong},
             " under ",
             {setup.protocol, Tone::strong},
             ", agent ",
             head(first_line(setup.agent), 60),
             setup.model.empty() ? "" : " with " + setup.model,
             setup.scripted ? " (scripted)" : "",
             result.baseline.sandbox == "off" ? ", no sandbox" : ""});
  page.gap();
  if (result.valid) {
    draw_trajectories(page, result.score);
    explain_open_handoffs(page, result.score);
    list_mishaps(page, result);
    summarize(page, result.score);
  }
  std::vector<Row> rows;
  if (result.interference && !result.interference->empty()) {
    page.line({"Interference: these fail on the first rounds merged, and on none alone: ",
               head(join(*result.interference, ", "), 300)});
  }
  for (const auto& [role, spending] : result.by_role) {
    if (spending.calls > 0) rows.push_back({{role}, {spent(spending)}});
  }
  page.table(rows);
  if (result.valid) {
    page.line({result.score.success() ? Span{"The task is solved.", Tone::good}
                                      : Span{"The task is not solved.", Tone::bad}});
  } else {
    page.line({{"The run is invalid, and has no score.", Tone::bad}});
  }
  page.line({{"Recorded in " + folder.string(), Tone::faint}});
  return page;
}

Page tasks_page(const std::vector<tasks::WrittenTask>& tasks) {
  std::vector<Row> rows;
  std::size_t handoffs = 0;
  for (const auto& task : tasks) {
    handoffs += task.handoffs;
    const std::string missing = task.missing_overlays.empty()
                                    ? ""
                                    : "lacks " + counted(task.missing_overlays.size(), "overlay");
    rows.push_back({{task.folder.string()},
                    {task.requests > 0 ? counted(task.requests, "request")
                                       : counted(task.specialists, "specialist")},
                    {counted(task.handoffs, "handoff")},
                    {{missing, Tone::warning}}});
  }
  Page page;
  page.table(rows);
  page.gap();
  page.line({fmt::format("Wrote {} with {}.", counted(tasks.size(), "task"),
                         counted(handoffs, "handoff"))});
  return page;
}

Page doctor_page(const std::vector<doctor::Requirement>& findings) {
  std::vector<Row> rows;
  for (const auto& finding : findings) {
    const Span problem =
        finding.required ? Span{"broken", Tone::bad} : Span{"absent", Tone::warning};
    rows.push_back(
        {{finding.name}, {finding.ok ? Span{"ok", Tone::good} : problem}, {finding.detail}});
    if (!finding.command.empty()) rows.push_back({{}, {}, {Span{finding.command, Tone::faint}}});
    if (!finding.fix.empty()) rows.push_back({{}, {}, {"Fix: ", {finding.fix, Tone::strong}}});
  }
  Page page;
  page.table(rows);
  return page;
}

}  // namespace handoff::render
