#include "render/live.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "core/inert.hpp"
#include "render/chain.hpp"
#include "render/score_text.hpp"

namespace handoff::render {
namespace {

std::string agent_of(const TurnId& turn) { return turn.unit.empty() ? turn.role : turn.unit; }

void write_to_log(const std::string& line) {
  (void)std::fputs((inert_in_logs(printable(line)) + "\n").c_str(), stderr);
}

Span state_of_turn(const History& history, const TurnId& turn) {
  const auto is_it = [&](const auto& event) { return event.turn.name == turn.name; };
  if (const auto landed = std::ranges::find_if(history.integrations, is_it);
      landed != history.integrations.end()) {
    return {landed->status, landed->landed() ? Tone::good : Tone::warning};
  }
  if (const auto ended = std::ranges::find_if(history.artifacts, is_it);
      ended != history.artifacts.end())
    return ended->stop_reason;
  const auto call = std::find_if(history.calls.rbegin(), history.calls.rend(), is_it);
  if (call != history.calls.rend() && !call->error.empty())
    return {fmt::format("retrying (HTTP {})", call->http_status), Tone::warning};
  return {"working", Tone::strong};
}

const Judgement* last_checkpoint(const History& history) {
  const auto found =
      std::find_if(history.judgements.rbegin(), history.judgements.rend(),
                   [](const auto& each) { return each.kind == Judgement::checkpoint; });
  return found == history.judgements.rend() ? nullptr : &*found;
}

std::string log_line(const Event& event, const History& history) {
  if (const auto* started = std::get_if<TurnStarted>(&event))
    return started->turn.name + ": started";
  if (const auto* artifact = std::get_if<Artifact>(&event))
    return artifact->turn.name + ": " + artifact->stop_reason;
  if (const auto* call = std::get_if<ModelCall>(&event); call != nullptr && !call->error.empty()) {
    return call->turn.name + ": a model call failed: " + head(first_line(call->error), 200);
  }
  if (const auto* judged = std::get_if<StepJudged>(&event))
    return judged->turn.name + ": " +
           (judged->passed() ? "passed" : counted(judged->failing.size(), "failure"));
  const auto* judgement = std::get_if<Judgement>(&event);
  if (judgement == nullptr || judgement->kind != Judgement::checkpoint || !history.setup) return "";
  const auto states = states_of(history.setup->graph, judgement->report);
  return fmt::format("{}; {} of {} closed", judgement->label,
                     std::ranges::count(states, true, &HandoffState::integrated),
                     counted(states.size(), "handoff"));
}

Page live_chain_page(const History& history) {
  const ChainResult sofar = score_chain(history);
  Line marks;
  for (std::size_t step = 0; step < sofar.chain.requests.size(); ++step)
    marks.push_back(step < sofar.steps.size() ? mark_of(sofar.steps[step])
                                              : Span{"·", Tone::faint});
  Page page;
  page.line({{sofar.setup.task, Tone::strong},
             sofar.spending.calls == 0 ? "" : ": " + spent(sofar.spending)});
  page.line(marks);
  if (!history.starts.empty()) {
    const TurnId& turn = history.starts.back().turn;
    page.line({turn.name, " ", state_of_turn(history, turn)});
  }
  return page;
}

}  // namespace

void Panel::show(const Page& page) noexcept try {
  if (!is_terminal(STDERR_FILENO)) return;
  // Only what fits the screen can be erased again, so long lines are clipped and not wrapped.
  winsize screen{};
  const std::size_t room =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &screen) == 0 && screen.ws_row > 1 ? screen.ws_row - 1U : 23;
  Strings lines = split(page.text(wants_colour(STDERR_FILENO)), '\n');
  lines.resize(std::min(lines.size(), room));
  const std::scoped_lock lock(mutex_);
  std::string out = height_ == 0 ? "" : fmt::format("\r\x1b[{}A\x1b[J", height_);
  for (const auto& line : lines) out += "\x1b[?7l" + line + "\x1b[?7h\n";
  height_ = lines.size();
  (void)std::fputs(out.c_str(), stderr);
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): progress is not worth a failure
}

void Panel::show_bar(const std::string& label, std::size_t done, std::size_t total) {
  constexpr std::size_t width = 24;
  std::string bar;
  for (std::size_t cell = 0; cell < width; ++cell) bar += cell * total < done * width ? "█" : "░";
  Page page;
  page.line({{bar, Tone::faint}, fmt::format(" {}/{} {}", done, total, label)});
  show(page);
}

void Panel::show_step(const std::string& label, std::size_t done, std::size_t total) {
  if (is_terminal(STDERR_FILENO)) {
    show_bar(label, done, total);
  } else if (total > 0) {
    const std::string line = fmt::format("{}/{} {}", done, total, label);
    const std::scoped_lock lock(mutex_);
    if (std::exchange(logged_, line) != line) write_to_log(line);
  }
}

Page live_page(const History& history) {
  Page page;
  if (!history.setup) return page;
  if (history.setup->chain) return live_chain_page(history);
  page.line({{history.setup->task + " under " + history.setup->protocol, Tone::strong},
             history.baseline ? "" : ": trying the environment"});
  std::map<std::string, TurnId> latest;
  for (const auto& [turn, is_redone] : history.starts) latest[agent_of(turn)] = turn;
  std::vector<Row> rows;
  for (const auto& entry : latest) {
    const TurnId& turn = entry.second;
    const Spending spent =
        spending_of(history, [&](const TurnId& each) { return agent_of(each) == entry.first; });
    const auto tokens = spent.tokens();
    const std::string used =
        tokens ? fmt::format("{} tokens", tokens->input + tokens->output) : "tokens unknown";
    rows.push_back({{entry.first},
                    {{fmt::format("{} {}", turn.phase, turn.round), Tone::faint}},
                    {state_of_turn(history, turn)},
                    {spent.calls == 0
                         ? ""
                         : counted(static_cast<std::size_t>(spent.calls), "call") + ", " + used}});
  }
  page.table(rows);
  const Judgement* checkpoint = last_checkpoint(history);
  for (const auto& handoff : history.setup->graph.handoffs) {
    page.line({checkpoint == nullptr ? Span{"·", Tone::faint}
                                     : mark_of(state_of(handoff, checkpoint->report)),
               " ", handoff.id});
  }
  return page;
}

void follow_run(Panel& panel, const Event& event, const History& history) {
  if (is_terminal(STDERR_FILENO)) {
    panel.show(live_page(history));
  } else if (const std::string line = log_line(event, history); !line.empty()) {
    write_to_log(line);
  }
}

}  // namespace handoff::render
