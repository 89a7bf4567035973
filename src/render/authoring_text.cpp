#include <fmt/format.h>

#include "render/authoring.hpp"
#include "render/score_text.hpp"

namespace handoff::render {
namespace {

using discover::Verdict;

constexpr std::size_t most_reason_lines = 12;

std::string arrow(const std::string& producer, const std::string& consumer) {
  return producer + " → " + consumer;
}

void explain(Page& page, const discover::Proof& proof) {
  if (proof.verdict == Verdict::proven && proof.warnings.empty()) return;
  page.gap();
  page.line({{proof.handoff.id, Tone::strong}, " is " + std::string(to_string(proof.verdict))});
  if (proof.verdict != Verdict::proven) {
    page.block(proof.reason, 2, most_reason_lines);
    page.block(proof.advice, 2, most_reason_lines);
  }
  if (!proof.suggestion.empty())
    page.line({"  This test needs both sides: ", {proof.suggestion, Tone::strong}});
  for (const auto& warning : proof.warnings)
    page.block("Warning: " + warning, 2, most_reason_lines, Tone::warning);
}

void explain(Page& page, const discover::Soundness& task) {
  page.gap();
  if (task.holds())
    page.line({"The reference passes, the base does not, and the units' paths suffice."});
  for (const auto& problem : task.problems) page.block(problem, 0, most_reason_lines, Tone::bad);
}

void list_units(Page& page, const std::vector<Unit>& units) {
  std::vector<Row> rows;
  rows.reserve(units.size());
  for (const auto& unit : units)
    rows.push_back({{"  " + unit.name}, {{head(join(unit.paths, " "), 100), Tone::faint}}});
  if (!rows.empty()) page.line({{"Units", Tone::strong}});
  page.table(rows);
}

void list_gaps(Page& page, const std::string& title, const std::vector<discover::Gap>& gaps) {
  if (gaps.empty()) return;
  std::vector<Row> rows;
  rows.reserve(gaps.size());
  for (const auto& [dependency, reason] : gaps)
    rows.push_back(
        {{"  " + arrow(dependency.producer, dependency.consumer)}, {{reason, Tone::faint}}});
  page.gap();
  page.line({{title, Tone::warning}});
  page.table(rows);
}

void list_discovery(Page& page, const discover::Discovery& found) {
  std::vector<Row> rows;
  rows.reserve(found.handoffs.size());
  for (const auto& [handoff, crossing] : found.handoffs) {
    rows.push_back({{"  " + arrow(handoff.producer, handoff.consumer)},
                    {{head(handoff.contract, 100), Tone::faint}}});
  }
  page.gap();
  if (!rows.empty()) page.line({{"Proven handoffs", Tone::good}});
  page.table(rows);
  list_gaps(page, "Unguarded: no test needs both sides", found.unguarded);
  list_gaps(page, "Undecided", found.undecided);
  page.gap();
  list_notes(page, found.notes);
  page.gap();
}

}  // namespace

Page audit_page(const discover::AuditResult& result) {
  Page page;
  std::vector<Row> rows;
  rows.reserve(result.proofs.size());
  for (const auto& proof : result.proofs) {
    const Tone tone = proof.verdict == Verdict::proven ? Tone::good : Tone::bad;
    rows.push_back({{proof.handoff.id},
                    {{arrow(proof.handoff.producer, proof.handoff.consumer), Tone::faint}},
                    {{std::string(to_string(proof.verdict)), tone}}});
  }
  page.table(rows);
  for (const auto& proof : result.proofs) explain(page, proof);
  if (result.task) explain(page, *result.task);
  page.gap();
  list_notes(page, result.notes);
  page.gap();
  page.line(
      {{fmt::format("{} of {} proven.", result.proven(), counted(result.proofs.size(), "handoff")),
        result.holds() ? Tone::good : Tone::bad}});
  return page;
}

Page init_page(const discover::InitResult& result) {
  Page page;
  list_units(page, result.units);
  list_discovery(page, result.discovery);
  const std::string file = result.file.string();
  if (result.written) {
    page.line({fmt::format("Wrote {} and {} to {}. Next: handoff check",
                           counted(result.units.size(), "unit"),
                           counted(result.discovery.handoffs.size(), "handoff"), file)});
  } else if (result.added.empty()) {
    page.line({"There is nothing to add to " + file + "."});
  } else {
    page.line({"This would be added to " + file + ":"});
    page.verbatim(result.added, 0);
  }
  return page;
}

Page new_task_page(const author::NewTask& task) {
  Page page;
  list_units(page, task.config.graph.units);
  list_discovery(page, task.discovery);
  if (task.stubs > 0) page.line({"Stubbed " + counted(task.stubs, "function") + "."});
  if (!task.spared.empty())
    page.line(
        {"Left whole, so that the code loads or compiles: " + head(join(task.spared, ", "), 600)});
  explain(page, task.soundness);
  const std::string folder = shell_quote(task.folder.string());
  page.line(
      {task.soundness.holds()
           ? fmt::format(
                 "Wrote {0}, with {1}. Next: handoff run {0} --protocol single --agent reference",
                 folder, counted(task.config.graph.handoffs.size(), "handoff"))
           : "Nothing was written."});
  return page;
}

Page history_chain_page(const author::HistoryChain& chain) {
  std::vector<Row> rows;
  rows.reserve(chain.requests.size());
  for (const auto& request : chain.requests) {
    rows.push_back({{{request.reference.substr(0, 7), Tone::faint}},
                    {request.id},
                    {{head(join(request.tests, " "), 80), Tone::faint}}});
  }
  Page page;
  page.table(rows);
  page.gap();
  list_notes(page, chain.notes);
  page.gap();
  page.line(
      {chain.requests.empty()
           ? "None of the " + counted(chain.commits, "commit") +
                 " brings a test that fails before it and passes after it. Nothing was written."
           : fmt::format(
                 "Wrote {0}: {1}, with {2} folded in. Next: handoff chain {0} --agent reference",
                 shell_quote(chain.folder.string()), counted(chain.requests.size(), "request"),
                 counted(chain.folded, "other commit"))});
  return page;
}

}  // namespace handoff::render
