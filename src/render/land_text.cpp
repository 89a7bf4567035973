#include <fmt/format.h>

#include <algorithm>

#include "render/fleet_picture.hpp"
#include "render/fleet_text.hpp"
#include "render/score_text.hpp"
#include "render/text.hpp"

namespace handoff::render {
namespace {

Row details_of(const land::LandResult& result, const merges::BranchVerdict& branch) {
  const std::string& name = branch.candidate.name;
  const auto landed = std::ranges::find(result.landed, name, &land::Landed::name);
  const bool waits = std::ranges::count(result.waiting, name, &land::Waiting::name) > 0;
  const Line verdict = branch.verdict == merges::Standing::ok ? Line{} : verdict_line(branch);
  if (landed == result.landed.end() && !waits)
    return {verdict_line(branch),
            {{branch.candidate.name == result.target       ? "its commits that were not pushed"
              : branch.verdict == merges::Standing::landed ? ""
                                                           : "of another call",
              Tone::faint}}};
  if (waits) return {{{"waits", Tone::bad}}, verdict};
  const char* word = result.is_dry_run  ? "would land"
                     : landed->repaired ? "repaired, landed"
                                        : "landed";
  // It may well have passed on its own base, before another landing.
  Line faint = branch.verdict == merges::Standing::fails_alone
                   ? Line{"it failed on " + result.target}
                   : verdict;
  for (auto& span : faint) span.tone = Tone::faint;
  return {{{word, Tone::good}}, faint};
}

std::string move_of(const land::LandResult& result) {
  if (result.after == result.before)
    return result.target + " stays at " + result.before.abbreviated(7) + ".";
  return fmt::format("{} moved from {} to {}{}.", result.target, result.before.abbreviated(7),
                     result.after.abbreviated(7),
                     result.pushed_to.empty() ? "" : ", and is pushed to " + result.pushed_to);
}

}  // namespace

Page land_page(const land::LandResult& result) {
  const merges::Fleet& fleet = result.fleet;
  Page page;
  if (!fleet.branches.empty()) {
    Strings order = result.left_on.empty() ? fleet.landable : Strings{};
    for (const auto& each : result.landed) order.push_back(each.name);
    std::vector<Row> details;
    for (const auto& branch : fleet.branches) details.push_back(details_of(result, branch));
    show_base(page, fleet);
    draw_fleet(page, fleet, distinct(order), details);
  }
  for (const auto& each : result.waiting) {
    if (each.verdict != merges::Standing::ok) show_notice(page, each.name, each.notice);
  }
  // A repair has mended what refused its branch.
  if (!result.waiting.empty() || !fleet.has_waiting()) show_asides(page, fleet);
  page.gap();
  list_notes(page, fleet.notes);
  page.gap();

  const std::size_t asked = result.landed.size() + result.waiting.size();
  if (!result.undone.empty()) {
    page.line({{"Undone: " + join(result.undone, ", ") + ". ", Tone::good}, move_of(result)});
  } else if (asked == 0) {
    page.line({result.problem.empty() ? "There is nothing to land. " : "", move_of(result)});
  } else {
    page.line({{fmt::format("{} of {} {}. ", result.landed.size(), asked,
                            result.is_dry_run ? "would land" : "landed"),
                result.waiting.empty() ? Tone::good : Tone::warning},
               move_of(result)});
    if (result.after != result.before)
      page.line({{"To take it back: handoff land --undo", Tone::faint}});
  }
  return page;
}

}  // namespace handoff::render
