#include "render/fleet_picture.hpp"

#include <algorithm>
#include <map>

namespace handoff::render {
namespace {

/// More would not fit a terminal. Each branch's row still names what keeps it waiting.
constexpr std::size_t most_lanes = 10;

struct Style {
  const char* mark;
  Tone tone;
  const char* meaning;
};

constexpr Style collides{"◆", Tone::bad, "collide"};
constexpr Style conflicts{"✕", Tone::warning, "conflict"};
constexpr Style needs_partner{"○", Tone::faint, "needs ●"};

/// A vertical line between some rows, with a mark on each of them.
struct Link {
  const Style* style;
  std::map<std::size_t, std::string> marks;

  [[nodiscard]] std::size_t top() const { return marks.begin()->first; }
  [[nodiscard]] std::size_t bottom() const { return marks.rbegin()->first; }
};

using Lane = std::vector<Link>;

std::vector<Link> links_of(const merges::Fleet& fleet) {
  std::map<std::string, std::size_t> rows;
  for (const auto& branch : fleet.branches) rows.emplace(branch.candidate.name, rows.size());
  std::vector<Link> links;
  const auto add = [&](const Style& style, const Strings& names, const Strings& partners) {
    Link link{&style};
    for (const auto& name : names) {
      if (rows.contains(name)) link.marks[rows.at(name)] = style.mark;
    }
    for (const auto& name : partners) link.marks[rows.at(name)] = "●";
    if (link.marks.size() > 1) links.push_back(std::move(link));
  };
  for (const auto& each : fleet.collisions) add(collides, each.branches, {});
  for (const auto& each : fleet.intermittent) add(collides, each.branches, {});
  for (const auto& each : fleet.needs) add(needs_partner, each.branches, each.partners);
  for (const auto& each : fleet.conflicts) add(conflicts, each.branches, {});
  return links;
}

/// Two links share a lane only with a row between them.
bool place(std::vector<Lane>& lanes, const Link& link) {
  const auto is_apart = [&](const Link& other) {
    return other.bottom() + 1 < link.top() || link.bottom() + 1 < other.top();
  };
  const auto free = std::ranges::find_if(
      lanes, [&](const Lane& lane) { return std::ranges::all_of(lane, is_apart); });
  if (free == lanes.end() && lanes.size() == most_lanes) return false;
  (free == lanes.end() ? lanes.emplace_back() : *free).push_back(link);
  return true;
}

Span cell_of(const Lane& lane, std::size_t row) {
  for (const auto& link : lane) {
    if (row >= link.top() && row <= link.bottom())
      return {(link.marks.contains(row) ? link.marks.at(row) : "│") + " ", link.style->tone};
  }
  return "  ";
}

}  // namespace

void draw_fleet(Page& page, const merges::Fleet& fleet, const Strings& order,
                const std::vector<Row>& details) {
  const std::vector<Link> links = links_of(fleet);
  std::vector<Lane> lanes;
  std::size_t left_out = 0;
  for (const auto& link : links) left_out += place(lanes, link) ? 0U : 1U;

  std::vector<Row> rows;
  for (const auto& branch : fleet.branches) {
    const auto turn = std::ranges::find(order, branch.candidate.name);
    Row row{{{turn == order.end() ? "-" : std::to_string(turn - order.begin() + 1), Tone::faint}},
            {{branch.candidate.name, Tone::strong}}};
    if (!lanes.empty()) row.emplace_back();
    for (const auto& lane : lanes) row.back().push_back(cell_of(lane, rows.size()));
    std::ranges::copy(details.at(rows.size()), std::back_inserter(row));
    rows.push_back(std::move(row));
  }
  page.table(rows);
  if (links.empty()) return;

  Line legend{{"Key: ", Tone::faint}};
  for (const Style* style : {&collides, &conflicts, &needs_partner}) {
    if (std::ranges::count(links, style, &Link::style) > 0)
      legend.insert(legend.end(), {{style->mark, style->tone},
                                   {std::string(" ") + style->meaning + "   ", Tone::faint}});
  }
  if (left_out > 0)
    legend.emplace_back(counted(left_out, "more line") + " would not fit", Tone::faint);
  page.gap();
  page.line(legend);
}

}  // namespace handoff::render
