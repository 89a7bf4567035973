#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "render/report.hpp"

namespace handoff::render {
namespace {

using analysis::Difference;
using analysis::Report;

/// Of one kind; the tables have the rest.
constexpr std::size_t most_sentences = 4;
/// A bootstrap over fewer tasks gives intervals that are too narrow to rest a claim on.
constexpr std::size_t fewest_tasks = 5;

Ratio pooled(const Ratio& one, const Ratio& other) {
  return {one.part + other.part, one.whole + other.whole};
}

std::string extent(const Report& report) {
  std::set<std::string> tasks;
  std::size_t invalid = 0;
  std::size_t scripted = 0;
  for (const auto& run : report.readings.runs) {
    tasks.insert(run.task);
    invalid += run.valid ? 0 : 1;
    scripted += run.scripted ? 1 : 0;
  }
  std::string text =
      fmt::format("This covers {} of {}.", counted(report.readings.runs.size(), "run"),
                  counted(tasks.size(), "task"));
  if (invalid > 0) text += fmt::format(" Invalid, and so in no score: {}.", invalid);
  if (scripted > 0)
    text += fmt::format(" By scripted agents, which say nothing of any model: {}.", scripted);
  if (const auto& damaged = report.readings.damaged; !damaged.empty())
    text += fmt::format(" Left out as damaged: {}.", counted(damaged.size(), "folder"));
  return text;
}

std::string caveat(std::size_t tasks) {
  return tasks < fewest_tasks ? " With " + counted(tasks, "task") + ", that may be chance." : "";
}

std::string certainty_of(const analysis::Estimate& gain) {
  if (gain.tasks < fewest_tasks || !gain.interval) return trim(caveat(gain.tasks));
  if (gain.interval->high < 0) return "The whole interval lies below zero.";
  return gain.interval->low > 0 ? "The whole interval lies above zero."
                                : "The interval includes zero, so that may be chance.";
}

Strings best_protocols(const Report& report) {
  std::map<std::string, const Difference*> best;
  for (const auto& each : report.from_single) {
    const Difference*& known = best[each.to.name];
    // A gain on a few tasks does not outrank one on enough of them.
    const auto rank = [](const Difference& one) {
      return std::pair(one.adpr.mean > 0 ? std::min(one.adpr.tasks, fewest_tasks) : 0,
                       one.adpr.mean);
    };
    if (known == nullptr || rank(each) > rank(*known)) known = &each;
  }
  Strings sentences;
  for (const auto& [name, gain] : best) {
    if (!gain->adpr.mean) continue;
    if (*gain->adpr.mean <= 0) {
      sentences.push_back("With " + name +
                          ", no protocol has a higher mean ADPR than a single agent." +
                          caveat(gain->adpr.tasks));
      continue;
    }
    const auto& tokens = gain->tokens.mean;
    sentences.push_back(
        fmt::format("With {}, {} gains most over a single agent: {} points of ADPR{}. {}", name,
                    gain->to.setting, points_text(gain->adpr),
                    tokens ? ", for " + amount_text(std::abs(*tokens)) +
                                 (*tokens < 0 ? " fewer" : " more") + " tokens a run"
                           : "",
                    certainty_of(gain->adpr)));
  }
  return sentences;
}

Strings agreement(const Report& report) {
  const analysis::Agreement& all = report.agreement.front();
  if (!all.gap) return {};
  return {
      fmt::format("Test Pass Rate is on average {:.0f} points {} ADPR. In {} of {}, at least 80% "
                  "of the tests pass while most handoffs are open.",
                  100 * std::abs(*all.gap), *all.gap < 0 ? "below" : "above", all.masked.part,
                  counted(all.masked.whole, "run"))};
}

Strings frontiers(const Report& report) {
  Strings sentences;
  for (const auto& each : report.frontiers) {
    if (each.disagreement.empty()) continue;
    sentences.push_back(
        fmt::format("With {}, the measure decides what is worth its tokens: {} by ADPR, but {} by "
                    "Test Pass Rate.{}",
                    each.name, join(each.by_adpr, ", "), join(each.by_test_pass_rate, ", "),
                    caveat(each.tasks)));
  }
  return sentences;
}

Strings window(const Report& report) {
  Ratio inside;
  Ratio last_merges;
  double expected = 0;
  for (const auto& group : report.groups) {
    if (group.last_merge_in_window.whole == 0) continue;
    inside = pooled(inside, group.window);
    last_merges = pooled(last_merges, group.last_merge_in_window);
    expected += group.window_by_schedule.value_or(0) * static_cast<double>(group.window.whole);
  }
  if (inside.whole == 0) return {};
  return {fmt::format(
      "With several agents, {} of first closures fall in the hopping window. Spread evenly over "
      "the merges, {} would, and in {} of {} the last merge itself falls in it.",
      percent(inside.rate()), percent(expected / static_cast<double>(inside.whole)),
      last_merges.part, counted(last_merges.whole, "run"))};
}

Strings chains(const Report& report) {
  Strings sentences;
  for (const auto& each : report.chains) {
    if (each.runs == 0 || contains(each.key.setting, "isolated")) continue;
    sentences.push_back(fmt::format(
        "With {} and {}, {} of chains end passing, and {} break a test on the way{}.",
        each.key.name, each.key.setting, percent(each.final_pass.mean),
        percent(each.regressed.mean),
        each.isolated_rate
            ? "; in isolation, " + percent(each.isolated_rate) + " of their requests pass"
            : ""));
  }
  return sentences;
}

Strings verifiers(const Report& report) {
  Strings sentences;
  for (const auto& each : report.chains_from_unverified) {
    sentences.push_back(trim(fmt::format(
        "With {}, {} changes the share of chains that end passing by {} points from verify off. {}",
        each.to.name, each.to.setting, points_text(each.final_pass),
        certainty_of(each.final_pass))));
  }
  return sentences;
}

Strings interference(const Report& report) {
  std::map<bool, Ratio> by_notice;
  for (const auto& group : report.groups) {
    if (group.key.protocol != "async-private") continue;
    by_notice[group.key.notice] = pooled(by_notice[group.key.notice], group.interference);
  }
  const Ratio blind = by_notice[false];
  const Ratio informed = by_notice[true];
  if (blind.part + informed.whole == 0) return {};
  return {fmt::format("Under async-private, changes interfere in {} of {}{}.", blind.part,
                      counted(blind.whole, "blind run"),
                      informed.whole == 0 ? ""
                                          : fmt::format(", and in {} of {} with a notice",
                                                        informed.part, informed.whole))};
}

}  // namespace

Strings findings_of(const Report& report) {
  Strings all{extent(report)};
  for (const auto kind :
       {best_protocols, agreement, frontiers, window, chains, verifiers, interference}) {
    const Strings sentences = kind(report);
    append(all, std::span(sentences).first(std::min(sentences.size(), most_sentences)));
    if (sentences.size() > most_sentences)
      all.back() +=
          fmt::format(" The tables have {} more such.", sentences.size() - most_sentences);
  }
  append(all, report.notes);
  return all;
}

}  // namespace handoff::render
