#include "analysis/summaries.hpp"

#include <algorithm>

namespace handoff::analysis {
namespace {

Sample values_of(const TaskMeans& means) {
  Sample values;
  for (const auto& [task, value] : means) values.push_back(value);
  return values;
}

/// Of the checkpoints that follow an integration, which are all but the last.
double share_of_merges_in_window(int length) {
  Ratio inside;
  for (int step = 1; step < std::max(length, 2); ++step)
    inside.count(is_in_hopping_window(step, length));
  return inside.rate().value_or(0);
}

std::vector<ClosurePoint> accumulate(const std::map<double, ClosurePoint>& points,
                                     std::size_t handoffs) {
  std::vector<ClosurePoint> curve;
  std::size_t closed = 0;
  for (auto [at, point] : points) {
    point.at = at;
    point.closed = share(closed += point.first_closures, handoffs).value_or(0);
    curve.push_back(point);
  }
  return curve;
}

void follow_closures(const Runs& valid, Group& group) {
  std::map<double, ClosurePoint> by_progress;
  std::map<double, ClosurePoint> by_checkpoint;
  Sample by_schedule;
  for (const auto* run : valid) {
    for (const auto& edge : run->edges) {
      const Trajectory way = edge.trajectory();
      group.resolved.count(way.closed());
      group.regressions += way.regressions;
      if (!edge.type.empty()) group.by_type[edge.type].count(way.closed());
      by_progress.try_emplace(1);
      for (int step = 1; step <= way.length; ++step) by_checkpoint.try_emplace(step);
      if (!way.first) continue;
      const bool inside = is_in_hopping_window(*way.first, way.length);
      group.window.count(inside);
      by_schedule.push_back(share_of_merges_in_window(way.length));
      for (auto* point : {&by_progress[static_cast<double>(*way.first) / way.length],
                          &by_checkpoint[*way.first]}) {
        ++point->first_closures;
        point->in_window += inside ? 1 : 0;
      }
    }
    if (const int length = static_cast<int>(run->checkpoints.size()); length > 1)
      group.last_merge_in_window.count(is_in_hopping_window(length - 1, length));
  }
  group.window_by_schedule = mean(by_schedule);
  group.by_progress = accumulate(by_progress, group.resolved.whole);
  group.by_checkpoint = accumulate(by_checkpoint, group.resolved.whole);
}

Runs valid_of(Runs runs) {
  std::erase_if(runs, [](const auto* run) { return !run->valid; });
  return runs;
}

bool any_scripted(const Runs& runs) { return std::ranges::any_of(runs, &Observation::scripted); }

std::optional<double> step_pass_rate(const Observation& run) {
  const auto& steps = run.chain->steps;
  return share(static_cast<std::size_t>(std::ranges::count_if(steps, &ChainFacts::Step::passed)),
               steps.size());
}

}  // namespace

Measure chain_rate(bool ChainFacts::* fact) {
  return [fact](const Observation& run) { return (*run.chain).*fact ? 1.0 : 0.0; };
}

TaskMeans task_means(const Runs& runs, const Measure& measure) {
  std::map<std::string, Sample> by_task;
  for (const auto* run : runs) {
    if (const auto value = run->valid ? measure(*run) : std::nullopt)
      by_task[run->task].push_back(*value);
  }
  TaskMeans means;
  for (const auto& [task, values] : by_task) means[task] = mean(values).value_or(0);
  return means;
}

Estimate estimate(const TaskMeans& means, std::uint64_t seed) {
  const Sample values = values_of(means);
  return {mean(values), bootstrap_mean(values, seed), values.size()};
}

Agreement agreement_of(const std::string& scope, const Sample& test_pass_rates,
                       const Sample& adprs) {
  constexpr double green = 0.8;
  constexpr double open = 0.5;
  Agreement agreement{scope, adprs.size(), pearson(test_pass_rates, adprs),
                      spearman(test_pass_rates, adprs)};
  Sample gaps;
  for (std::size_t index = 0; index < adprs.size(); ++index) {
    gaps.push_back(test_pass_rates[index] - adprs[index]);
    agreement.masked.count(test_pass_rates[index] >= green && adprs[index] < open);
  }
  agreement.gap = mean(gaps);
  return agreement;
}

Agreement agreement_of(const std::string& scope, const Runs& runs) {
  Sample test_pass_rates;
  Sample adprs;
  for (const auto* run : runs) {
    const auto adpr = run->adpr();
    if (!run->valid || !run->test_pass_rate || !adpr) continue;
    test_pass_rates.push_back(*run->test_pass_rate);
    adprs.push_back(*adpr);
  }
  return agreement_of(scope, test_pass_rates, adprs);
}

Group summarize(const Key& key, const Runs& runs, std::uint64_t seed) {
  const Runs valid = valid_of(runs);
  const auto over_tasks = [&](const Measure& measure) {
    return estimate(task_means(valid, measure), seed);
  };
  Group group{.key = key,
              .scripted = any_scripted(runs),
              .runs = valid.size(),
              .invalid = runs.size() - valid.size(),
              .adpr = over_tasks(&Observation::adpr),
              .test_pass_rate = over_tasks(&Observation::test_pass_rate),
              .drs = over_tasks(&Observation::drs),
              .tokens = over_tasks(&Observation::tokens),
              .cost = over_tasks(&Observation::cost),
              .agreement = agreement_of(key.name + ", " + key.setting, valid)};
  for (const auto* run : valid) {
    if (run->success) group.successes.count(*run->success);
    if (run->interferes) group.interference.count(*run->interferes);
  }
  follow_closures(valid, group);
  return group;
}

ChainGroup summarize_chains(const Key& key, const Runs& runs, const Runs& isolated,
                            std::uint64_t seed) {
  const Runs valid = valid_of(runs);
  const auto rate_of = [&](bool ChainFacts::* fact) { return task_means(valid, chain_rate(fact)); };
  const TaskMeans finals = rate_of(&ChainFacts::final_pass);
  ChainGroup group{
      .key = key,
      .scripted = any_scripted(runs),
      .runs = valid.size(),
      .invalid = runs.size() - valid.size(),
      .final_pass = estimate(finals, seed),
      .strict_pass = estimate(rate_of(&ChainFacts::strict_pass), seed),
      .regressed = estimate(rate_of(&ChainFacts::regressed), seed),
      .pass_at_issue = estimate(
          task_means(valid, [](const auto& run) { return run.chain->pass_at_issue; }), seed),
      .tokens = estimate(task_means(valid, &Observation::tokens), seed)};
  for (const auto& [task, rate] : finals) group.ever_passed.count(rate > 0);
  TaskMeans alone = task_means(isolated, step_pass_rate);
  std::erase_if(alone, [&](const auto& each) { return !finals.contains(each.first); });
  group.isolated_rate = mean(values_of(alone));
  return group;
}

}  // namespace handoff::analysis
