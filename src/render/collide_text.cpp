#include <fmt/format.h>

#include <algorithm>

#include "render/score_text.hpp"
#include "render/text.hpp"

namespace handoff::render {
namespace {

constexpr std::size_t most_listed = 10;

std::string origin_of(const merges::Candidate& candidate) {
  if (candidate.head.empty()) return "a patch";
  std::string text = candidate.head.abbreviated(7) + (candidate.detached ? ", detached" : "");
  if (!candidate.worktree.empty()) text += " in " + candidate.worktree.string();
  if (!candidate.uncommitted.empty())
    text += ", with uncommitted " + head(join(candidate.uncommitted, ", "), 60);
  return text;
}

Line verdict_of(const collide::BranchVerdict& branch, bool lands) {
  const std::string link = branch.verdict == collide::Standing::needs_partner ? ": " : " with ";
  const Tone waiting =
      branch.verdict == collide::Standing::inconclusive ? Tone::warning : Tone::bad;
  return {{std::string(to_string(branch.verdict)), lands ? Tone::good : waiting},
          branch.because_of.empty() ? "" : link + head(join(branch.because_of, ", "), 60)};
}

void list(Page& page, const std::string& title, const Strings& lines) {
  if (lines.empty()) return;
  page.gap();
  page.line({{title, Tone::strong}});
  page.block(join(lines, "\n"), 2, most_listed);
}

void show_collision(Page& page, const collide::Collision& collision, const std::string& what) {
  page.gap();
  page.line({{join(collision.branches, " + "), Tone::strong},
             {what, Tone::bad},
             {fmt::format(" (in {} of {} repeats, and in {} of {} with one of them left out)",
                          collision.tally.failed, collision.tally.runs, collision.controls.failed,
                          collision.controls.runs),
              Tone::faint}});
  page.line({"Tell ", collision.recipient, ":"});
  page.line();
  page.verbatim(collision.notice, 4);
}

void show_asides(Page& page, const collide::CollideResult& result) {
  Strings conflicts;
  for (const auto& each : result.conflicts)
    conflicts.push_back(join(each.branches, " + ") + ": " + join(each.paths, ", "));
  list(page, "Textual conflicts: " + counted(conflicts.size(), "pair"), conflicts);
  Findings findings = result.plain_findings();
  std::erase_if(findings, [](const Finding& each) {
    return each.refuses() && each.kind <= Finding::Kind::new_failing;
  });
  list_findings(page, findings);
}

void show_study(Page& page, const collide::PairStudy& study) {
  Strings found;
  for (const auto& pair : study.pairs) {
    if (!pair.interfering.empty())
      found.push_back(join(pair.names, " + ") + ": " + join(pair.interfering, ", "));
  }
  list(page, "Tests that fail on a merge and on neither part:", found);
  page.gap();
  page.line({fmt::format(
      "Of {}, {} merge independently and {} could be measured. Interference: {} of {} ({}).",
      counted(study.candidates, "pair"), study.pairs.size(), study.measured(), study.interfering(),
      study.measured(), percent(study.rate()))});
}

}  // namespace

Page collide_page(const collide::CollideResult& result) {
  Page page;
  page.line(
      {{fmt::format("Onto {} ({})", result.base_name, result.base.abbreviated(7)), Tone::faint}});
  page.gap();
  std::vector<Row> rows;
  for (const auto& branch : result.branches) {
    rows.push_back({{branch.candidate.name},
                    verdict_of(branch, has(result.landable, branch.candidate.name)),
                    {{origin_of(branch.candidate), Tone::faint}}});
  }
  page.table(rows);
  for (const auto& branch : result.branches) {
    if (branch.alone != false) continue;
    page.gap();
    page.line({{branch.candidate.name, Tone::strong}, " fails alone"});
    list_failures(page, branch.failing, 3);
  }
  for (const auto& collision : result.collisions) show_collision(page, collision, " collide");
  for (const auto& collision : result.intermittent)
    show_collision(page, collision, ": an intermittent failure");
  show_asides(page, result);
  if (result.study) show_study(page, *result.study);
  page.gap();
  list_notes(page, result.notes);
  page.gap();

  if (result.landable.empty()) {
    page.line({{"Nothing can land.", Tone::bad}});
    return page;
  }
  page.line({{fmt::format("{} of {} can land: ", result.landable.size(), result.branches.size()),
              result.all_can_land() ? Tone::good : Tone::warning},
             join(result.landable, ", ")});
  if (result.landable.size() > 1)
    page.line(
        {"That holds for them all merged together. A part of them may not pass by itself; --each "
         "tests each alone."});
  page.line({result.written_branch.empty()
                 ? "--branch NAME writes the merge that was tested to a new branch."
                 : "The merge that was tested is the new branch " + result.written_branch + "."});
  return page;
}

Page study_page(const collide::PairStudy& study) {
  Page page;
  show_study(page, study);
  list_notes(page, study.notes);
  return page;
}

}  // namespace handoff::render
