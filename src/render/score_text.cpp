#include "render/score_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/selector.hpp"

namespace handoff::render {
namespace {

/// Past this many, checkpoints get no numbers of their own and their marks no spaces.
constexpr std::size_t most_numbered = 12;
constexpr std::size_t message_lines = 6;
constexpr std::size_t most_explained = 3;

Line status_of(const HandoffScore& scored) {
  const Trajectory& way = scored.trajectory;
  Line words{{scored.resolved() ? "closed" : "open", scored.resolved() ? Tone::good : Tone::bad}};
  if (scored.resolved() && way.length > 1 && way.stable)
    words.emplace_back(fmt::format(" since {}", *way.stable));
  if (scored.contract_changed)
    words.emplace_back(scored.accepted ? ", new contract accepted" : ", contract changed");
  if (way.regressions > 0)
    words.emplace_back(", " + counted(static_cast<std::size_t>(way.regressions), "regression"));
  return words;
}

/// A run of equal marks in a long trajectory is written once, with its length.
Line marks_of(const std::vector<HandoffState>& states) {
  constexpr std::size_t most_drawn = 60;
  Line marks;
  for (auto state = states.begin(); state != states.end();) {
    const Span mark = mark_of(*state);
    const auto next = states.size() <= most_drawn
                          ? state + 1
                          : std::find_if(state, states.end(), [&](const auto& each) {
                              return mark_of(each).text != mark.text;
                            });
    marks.push_back(mark);
    if (states.size() > most_drawn) marks.emplace_back(fmt::format("×{} ", next - state));
    if (states.size() <= most_numbered) marks.emplace_back("  ");
    state = next;
  }
  return marks;
}

void list_checkpoints(Page& page, const Score& score) {
  const auto& all = score.checkpoints;
  const auto digits = [&](std::size_t index) {
    std::string text;
    for (const auto& state : all[index].states) text += state.digits();
    return text;
  };
  std::vector<Row> rows;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const bool matters = all.size() <= most_numbered || index == 0 || index + 1 == all.size() ||
                         digits(index) != digits(index - 1);
    if (matters)
      rows.push_back({{{std::to_string(index + 1), Tone::faint}}, {head(all[index].label, 100)}});
  }
  page.table(rows);
  page.gap();
}

void explain_cause(Page& page, const HandoffScore& scored, const Score& score) {
  if (scored.contract_changed) {
    page.line({"  It passes with this tree's tests, but not with the trusted ones."});
    page.line({"  If that change is meant, add: --accept ", shell_quote(scored.handoff.id)});
    return;
  }
  page.line({"  ", diagnose(scored.handoff, scored.states.back(), scored.failing)});
  if (scored.breakage) {
    const std::string& label = score.checkpoints.at(scored.breakage->checkpoint).label;
    page.line(scored.breakage->confirmed
                  ? Line{"  It broke at ", {label, Tone::strong}}
                  : Line{"  It seemed to break at ", label,
                         ", but a repeat differed: it is flaky, or depends on other tests."});
  } else if (scored.states.size() > 1 && !scored.trajectory.first) {
    page.line({"  It was closed at none of these checkpoints."});
  }
}

Strings unloadable_files(const SuiteScore& suite) {
  Strings ids;
  for (const auto& test : suite.failing) {
    if (test.outcome == Outcome::unloadable && location_of(test.id) != ".") ids.push_back(test.id);
  }
  return locations_of(ids);
}

void list_paths(Page& page, const std::string& title, const Strings& paths) {
  if (paths.empty()) return;
  page.line({{title, Tone::warning}});
  page.block(join(paths, "\n"), 2, 10);
}

std::string remark_on(const Finding& finding) {
  if (finding.is_accepted) return " (accepted)";
  if (finding.kind == Finding::Kind::flaky)
    return fmt::format(" (failed {} of {} runs)", finding.tally.failed, finding.tally.runs);
  const bool has_a_cause =
      finding.kind == Finding::Kind::unverified && !finding.test.message.empty();
  return has_a_cause ? ": " + head(first_line(finding.test.message), 160) : "";
}

}  // namespace

void list_failures(Page& page, const std::vector<TestResult>& failing, std::size_t most) {
  for (const auto& test : std::span(failing).first(std::min(failing.size(), most))) {
    page.line({"  ",
               {replace_all(std::string(to_string(test.outcome)), "_", " "), Tone::bad},
               " ",
               test.id == "." ? "(every test)" : test.id});
    page.block(test.message, 4, message_lines, Tone::faint);
  }
  if (failing.size() > most) page.line({fmt::format("  and {} more", failing.size() - most)});
}

std::string spent(const Spending& spending) {
  const std::string calls = counted(static_cast<std::size_t>(spending.calls), "call");
  const auto tokens = spending.tokens();
  if (!tokens)
    return fmt::format("{}; tokens unknown, since {} gave no usage", calls,
                       spending.calls_without_usage);
  std::string text = fmt::format("{}, {} tokens in ({} cached), {} out", calls, tokens->input,
                                 tokens->cached, tokens->output);
  if (const auto cost = spending.cost()) text += fmt::format(", cost {:.4f}", *cost);
  return text;
}

void list_findings(Page& page, const Findings& findings) {
  constexpr std::size_t most_failures = 5;
  constexpr std::size_t most_named = 10;
  for (const auto kind : Finding::kinds) {
    std::vector<TestResult> refusing;
    Strings named;
    for (const auto& each : of_kind(findings, kind)) {
      if (each.refuses()) {
        refusing.push_back(each.test);
      } else {
        named.push_back(each.test.id + remark_on(each));
      }
    }
    if (refusing.empty() && named.empty()) continue;
    page.gap();
    page.line({{std::string(heading_of(kind)) + ":", refusing.empty() ? Tone::strong : Tone::bad}});
    list_failures(page, refusing, most_failures);
    page.block(join(named, "\n"), 2, most_named);
    if (!refusing.empty() && kind > Finding::Kind::new_failing && refusing.front().id != ".")
      page.line({"  If that is meant, add: --accept ", shell_quote(refusing.front().id)});
    const auto is_check = [](const std::string& line) { return contains(line, "::check:"); };
    if (kind == Finding::Kind::unverified && std::ranges::any_of(named, is_check)) {
      page.line(
          {{"  Install what a check lacks, or give it a `command` or `skip = true` under "
            "[checks.NAME] in handoff.toml.",
            Tone::faint}});
    }
  }
}

void list_notes(Page& page, const Strings& notes) {
  for (const auto& note : notes) page.line({{"Note: ", Tone::warning}, note});
}

Span mark_of(const HandoffState& state) {
  if (state.integrated) return {"●", Tone::good};
  return state.upstream == true || state.downstream == true ? Span{"◐", Tone::warning}
                                                            : Span{"○", Tone::bad};
}

void draw_trajectories(Page& page, const Score& score) {
  if (score.handoffs.empty()) return;
  const std::size_t count = score.checkpoints.size();
  std::vector<Row> rows;
  if (count > 1) {
    list_checkpoints(page, score);
    std::string numbers = count <= most_numbered ? "" : fmt::format("1 to {}", count);
    for (std::size_t number = 1; count <= most_numbered && number <= count; ++number)
      numbers += fmt::format("{:<3}", number);
    rows.push_back({{}, {}, {{numbers, Tone::faint}}});
  }
  for (const auto& scored : score.handoffs) {
    const Handoff& handoff = scored.handoff;
    rows.push_back({{handoff.id},
                    {{handoff.producer + " → " + handoff.consumer, Tone::faint}},
                    marks_of(scored.states),
                    status_of(scored)});
  }
  page.table(rows);
  if (count > 1 || score.resolved() < score.handoffs.size())
    page.line({{"● closed   ◐ open, though a side works alone   ○ open", Tone::faint}});
}

void explain_open_handoffs(Page& page, const Score& score, const Strings& changed_units) {
  std::vector<const HandoffScore*> open;
  for (const auto& scored : score.handoffs) {
    if (!scored.resolved()) open.push_back(&scored);
  }
  std::ranges::stable_sort(open, std::greater(), [&](const HandoffScore* scored) {
    return scored->handoff.nearness_to(changed_units);
  });
  if (open.size() > 1 && !changed_units.empty()) {
    page.gap();
    page.line({"Look first at the units that changed: ",
               {head(join(changed_units, ", "), 200), Tone::strong}});
  }
  for (const auto* scored : std::span(open).first(std::min(open.size(), most_explained))) {
    page.gap();
    page.line({{scored->handoff.id, Tone::strong}, " is open"});
    page.block(scored->handoff.contract, 2, 3, Tone::faint);
    explain_cause(page, *scored, score);
    list_failures(page, scored->failing, 2);
    if (!scored->reproduce.empty()) page.line({"  Reproduce: ", scored->reproduce});
  }
  if (open.size() <= most_explained) return;
  page.gap();
  page.line(
      {fmt::format("And {} more. --format json has them all, and `check --only ID` explains one.",
                   open.size() - most_explained)});
}

void explain_suite(Page& page, const Score& score) {
  if (!score.suite || score.suite->holds()) return;
  std::vector<TestResult> others = score.suite->failing;
  std::erase_if(others, [&](const TestResult& test) {
    return std::ranges::any_of(score.handoffs, [&](const HandoffScore& scored) {
      return !scored.resolved() && std::ranges::count(scored.failing, test.id, &TestResult::id) > 0;
    });
  });
  page.gap();
  if (score.suite->failing.empty())
    page.line({{score.suite->collected == 0 ? "The suite collected no tests."
                                            : "Every test was skipped, which proves nothing.",
                Tone::bad}});
  if (!others.empty())
    page.line({{others.size() < score.suite->failing.size() ? "Also failing in the suite"
                                                            : "Failing in the suite",
                Tone::strong}});
  list_failures(page, others, 5);
}

void summarize(Page& page, const Score& score) {
  page.gap();
  list_paths(page, "Judged with the trusted version of:", score.overridden);
  list_paths(page, "These checkers were edited, in files that a unit owns. Review them:",
             score.edited_checkers);
  list_notes(page, score.notes);
  page.gap();

  std::vector<Row> rows;
  const std::size_t open = score.handoffs.size() - score.resolved();
  if (!score.handoffs.empty()) {
    std::string figures = fmt::format("{} of {} closed, ADPR {}", score.resolved(),
                                      score.handoffs.size(), percent(score.adpr()));
    if (score.drs()) figures += ", DRS " + decimal(score.drs());
    rows.push_back({{"Handoffs"}, {figures}});
  }
  if (const auto& suite = score.suite) {
    std::string figures = fmt::format("{} of {} passed, {}", suite->passed, suite->collected,
                                      percent(suite->pass_rate()));
    if (suite->skipped > 0) figures += fmt::format(", {} skipped", suite->skipped);
    if (suite->skipped > 0 && suite->holds()) figures += ", none failed";
    if (const Strings files = unloadable_files(*suite); !files.empty())
      figures += ", but " + counted(files.size(), "file") + " cannot load";
    if (suite->reference_pass_rate)
      figures +=
          fmt::format(" ({} of what the reference passes)", percent(suite->reference_pass_rate));
    rows.push_back({{"Suite"}, {figures}});
  }
  page.table(rows);
  constexpr double looks_green = 0.8;
  if (open > 0 && score.suite &&
      (score.suite->holds() || score.suite->pass_rate() >= looks_green)) {
    const std::string colour =
        score.suite->holds() ? "green" : percent(score.suite->pass_rate()) + " green";
    page.line({{fmt::format("The suite is {}, yet {} of {} {} open.", colour, open,
                            counted(score.handoffs.size(), "handoff"), open == 1 ? "is" : "are"),
                Tone::warning}});
  }
}

}  // namespace handoff::render
