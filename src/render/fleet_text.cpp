#include "render/fleet_text.hpp"

#include <fmt/format.h>

#include "render/score_text.hpp"

namespace handoff::render {

using merges::Standing;

void show_base(Page& page, const merges::Fleet& fleet) {
  page.line(
      {{fmt::format("Onto {} ({})", fleet.base_name, fleet.base.abbreviated(7)), Tone::faint}});
  page.gap();
}

Line verdict_line(const merges::BranchVerdict& branch) {
  if (branch.verdict == Standing::landed) return {{"landed already", Tone::faint}};
  if (branch.verdict == Standing::fails_alone)
    return {{std::string(to_string(branch.verdict)), Tone::bad}, " once merged into the base"};
  const std::string link = branch.verdict == Standing::needs_partner ? ": " : " with ";
  const Tone waiting = branch.verdict == Standing::inconclusive ? Tone::warning : Tone::bad;
  return {{std::string(to_string(branch.verdict)), branch.waits() ? waiting : Tone::good},
          branch.because_of.empty() ? "" : link + head(join(branch.because_of, ", "), 60)};
}

void show_notice(Page& page, const std::string& reader, const std::string& notice) {
  page.gap();
  page.line({"Tell ", {reader, Tone::strong}, ":"});
  page.line();
  page.verbatim(notice, 4);
}

void show_asides(Page& page, const merges::Fleet& fleet) {
  Findings findings = fleet.plain_findings();
  std::erase_if(findings, [](const Finding& each) {
    return each.refuses() && each.kind <= Finding::Kind::new_failing;
  });
  list_findings(page, findings);
}

}  // namespace handoff::render
