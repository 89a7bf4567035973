#include "render/overview.hpp"

#include <fmt/format.h>

#include <utility>

namespace handoff::render {
namespace {

using overview::Overview;
using overview::Work;

constexpr std::size_t most_under_a_label = 8;

/// One row for each of `texts`, with the label on the first.
void add_labelled(std::vector<Row>& rows, std::string label, Strings texts) {
  if (texts.size() > most_under_a_label + 1) {
    const std::size_t more = texts.size() - most_under_a_label;
    texts.resize(most_under_a_label);
    texts.push_back(fmt::format("and {} more", more));
  }
  for (const auto& text : texts)
    rows.push_back({{Span{std::exchange(label, ""), Tone::faint}}, {Span{text}}});
}

std::string state_of_work(const Work& work, const std::string& target) {
  Strings parts;
  if (work.commits > 0) parts.push_back(counted(work.commits, "commit") + " ahead of " + target);
  if (work.uncommitted > 0) parts.push_back(counted(work.uncommitted, "uncommitted file"));
  if (work.has_conflicts) parts.emplace_back("unresolved conflicts");
  return join(parts, ", ");
}

std::string branch_here(const Overview& seen) {
  const std::string state = state_of_work(seen.here, seen.target);
  return (seen.here.branch.empty() ? "a detached HEAD" : seen.here.branch) + ": " +
         (seen.target.empty() && !seen.here.is_linked ? "no commit yet, " : "") +
         (state.empty() ? "nothing uncommitted" : state);
}

Strings commands_of(const std::vector<Project>& projects) {
  Strings texts;
  for (const auto& each : projects) {
    texts.push_back(each.obstacle.empty() ? command_line(each)
                                          : each.id + " is not run: " + each.obstacle);
  }
  return texts;
}

Strings worktrees_with_work(const Overview& seen) {
  Strings texts;
  for (const auto& each : seen.worktrees) {
    if (each.is_empty()) continue;
    texts.push_back(fmt::format("{} ({}): {}", each.branch.empty() ? "detached" : each.branch,
                                each.folder.lexically_proximate(fs::current_path()).string(),
                                state_of_work(each, seen.target)));
  }
  if (const std::size_t idle = seen.worktrees.size() - texts.size(); idle > 0)
    texts.push_back(fmt::format("{} with nothing new", idle));
  return texts;
}

std::string settings_seen(const Overview& seen) {
  if (seen.is_config_broken) return "cannot be used: see below";
  if (!seen.config_file) return "no handoff.toml, so tests are detected";
  return seen.config_file->filename().string() +
         (seen.handoffs > 0 ? ", with " + counted(seen.handoffs, "handoff") : "");
}

void describe_checkout(Page& page, const Overview& seen) {
  const bool lacks_tests = seen.setup.projects.empty() && !seen.is_config_broken;
  std::vector<Row> rows;
  add_labelled(rows, "Branch", {branch_here(seen)});
  add_labelled(rows, "Tests",
               lacks_tests ? Strings{"none found"} : commands_of(seen.setup.projects));
  add_labelled(rows, "Checks", commands_of(seen.setup.checks));
  add_labelled(rows, "Services", seen.services);
  add_labelled(rows, "Settings", {settings_seen(seen)});
  add_labelled(rows, "Hook",
               {seen.hooked_hosts.empty() ? "not installed" : join(seen.hooked_hosts, ", ")});
  add_labelled(rows, "Worktrees", worktrees_with_work(seen));
  add_labelled(rows, "Also ahead", seen.branches);
  if (seen.is_landing) {
    add_labelled(rows, "Landing", {"one is under way, or was cut short"});
  } else if (!seen.last_landing.empty()) {
    add_labelled(rows, "Landed", {join(seen.last_landing, ", ") + " (can be undone)"});
  }
  page.table(rows);
  if (lacks_tests) {
    page.gap();
    page.line({"If there are tests, say how they are run in handoff.toml, at the root:"});
    page.verbatim("[tests]\ncommand = \"make test\"", 2);
  }
}

}  // namespace

Page overview_page(const Overview& seen, const std::vector<overview::Step>& steps) {
  Page page;
  const std::string folder = seen.here.folder.string();
  if (seen.place == Overview::Place::no_repository) {
    page.line(
        {"Handoff tests the branches of several agents together, and lands those that pass."});
    page.line({"It works in a git repository, and " + folder + " is not in one."});
  } else if (seen.place == Overview::Place::no_checkout) {
    page.line({folder + " holds git's own files. Handoff needs a checkout."});
  } else {
    describe_checkout(page, seen);
  }
  constexpr std::size_t most_lines = 20;
  for (const auto& [message, remedy] : seen.problems) {
    page.gap();
    page.block(message, 0, most_lines, Tone::bad);
    page.block(remedy, 0, most_lines);
  }
  page.gap();
  page.line({"Next:"});
  std::vector<Row> rows;
  rows.reserve(steps.size());
  for (const auto& [command, purpose] : steps)
    rows.push_back({{Span{"  " + command, Tone::strong}}, {Span{"# " + purpose, Tone::faint}}});
  page.table(rows);
  return page;
}

}  // namespace handoff::render
