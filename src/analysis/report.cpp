#include "analysis/report.hpp"

#include <algorithm>
#include <set>

#include "analysis/differences.hpp"
#include "sys/error.hpp"
#include "sys/parallel.hpp"

namespace handoff::analysis {
namespace {

constexpr std::size_t most_models_compared = 12;

std::set<std::string> tasks_of(const Cohort& cohort) {
  std::set<std::string> tasks;
  for (const auto* run : cohort.runs) {
    if (run->valid) tasks.insert(run->task);
  }
  return tasks;
}

Strings names_of(const std::vector<Observation>& runs) {
  std::map<std::string, std::set<std::string>> agents;
  for (const auto& run : runs) agents[run.model].insert(run.agent);
  Strings names;
  for (const auto& run : runs) {
    const bool is_plain = agents.at(run.model).size() == 1;
    names.push_back((run.model.empty() ? "unknown" : run.model) +
                    (is_plain || run.agent.empty() ? "" : " (" + run.agent + ")"));
  }
  return names;
}

/// By model, and then in the paper's order of protocols.
std::vector<Cohort> cohorts_of(const Report& report, bool chains) {
  const Strings order{"single", "serial", "async-private", "async-manager-ro", "async-manager"};
  std::map<std::tuple<std::string, std::ptrdiff_t, std::string>, Cohort> sorted;
  for (std::size_t index = 0; index < report.names.size(); ++index) {
    const Observation& run = report.readings.runs[index];
    if (run.chain.has_value() != chains) continue;
    Cohort& cohort = sorted[{report.names[index],
                             std::ranges::find(order, run.protocol) - order.begin(), run.setting}];
    cohort.key = {report.names[index],
                  run.model,
                  run.agent,
                  run.protocol,
                  run.setting.empty() ? "unknown" : run.setting,
                  run.notice};
    cohort.runs.push_back(&run);
  }
  std::vector<Cohort> cohorts;
  for (auto& [place, cohort] : sorted) cohorts.push_back(std::move(cohort));
  return cohorts;
}

Runs runs_where(const std::vector<Cohort>& cohorts,
                const std::function<bool(const Cohort&)>& holds) {
  Runs runs;
  for (const auto& cohort : cohorts) {
    if (holds(cohort)) runs.insert(runs.end(), cohort.runs.begin(), cohort.runs.end());
  }
  return runs;
}

std::vector<Agreement> agreements(const std::vector<Cohort>& cohorts,
                                  const std::vector<Group>& groups) {
  std::vector<Agreement> all{
      agreement_of("all runs", runs_where(cohorts, [](const auto&) { return true; }))};
  Strings settings;
  Sample test_pass_rates;
  Sample adprs;
  for (const auto& group : groups) {
    settings.push_back(group.key.setting);
    if (!group.adpr.mean || !group.test_pass_rate.mean) continue;
    test_pass_rates.push_back(*group.test_pass_rate.mean);
    adprs.push_back(*group.adpr.mean);
  }
  for (const auto& setting : distinct(settings))
    all.push_back(agreement_of(setting, runs_where(cohorts, [&](const auto& each) {
                                 return each.key.setting == setting;
                               })));
  all.push_back(agreement_of("the groups' means", test_pass_rates, adprs));
  return all;
}

/// The tasks on which each of a model's settings has a valid run, if it has any.
std::set<std::string> shared_tasks(const std::vector<Cohort>& cohorts, const std::string& name) {
  std::optional<std::set<std::string>> shared;
  for (const auto& cohort : cohorts) {
    const std::set<std::string> own =
        cohort.key.name == name ? tasks_of(cohort) : std::set<std::string>{};
    if (own.empty()) continue;
    if (!shared) shared = own;
    std::erase_if(*shared, [&](const std::string& task) { return !own.contains(task); });
  }
  return shared.value_or(std::set<std::string>{});
}

Strings frontier(const std::vector<Cohort>& cohorts, const std::string& name,
                 const std::set<std::string>& tasks, const Measure& measure) {
  const auto mean_of = [&](const Runs& runs, const Measure& of) -> std::optional<double> {
    Sample values;
    for (const auto& [task, value] : task_means(runs, of)) {
      if (tasks.contains(task)) values.push_back(value);
    }
    return mean(values);
  };
  std::vector<std::tuple<double, double, std::string>> points;  // tokens, the measure, the setting
  for (const auto& cohort : cohorts) {
    if (cohort.key.name != name) continue;
    const auto tokens = mean_of(cohort.runs, &Observation::tokens);
    const auto score = mean_of(cohort.runs, measure);
    if (tokens && score) points.emplace_back(*tokens, *score, cohort.key.setting);
  }
  std::ranges::sort(points);
  Strings kept;
  for (const auto& point : points) {
    const bool is_beaten = std::ranges::any_of(points, [&](const auto& other) {
      const double saved = get<0>(point) - get<0>(other);
      const double gained = get<1>(other) - get<1>(point);
      return saved >= 0 && gained >= -rounding && (saved > 0 || gained > rounding);
    });
    if (!is_beaten) kept.push_back(get<2>(point));
  }
  return kept;
}

std::vector<Frontier> frontiers(const std::vector<Cohort>& cohorts, const Strings& names) {
  std::vector<Frontier> all;
  for (const auto& name : names) {
    const std::set<std::string> tasks = shared_tasks(cohorts, name);
    Frontier each{name, tasks.size(), frontier(cohorts, name, tasks, &Observation::adpr),
                  frontier(cohorts, name, tasks, &Observation::test_pass_rate)};
    Strings either = each.by_adpr;
    append(either, each.by_test_pass_rate);
    if (either.empty()) continue;
    for (const auto& setting :
         each.by_adpr.empty() || each.by_test_pass_rate.empty() ? Strings{} : either) {
      if (std::ranges::count(either, setting) == 1) each.disagreement.push_back(setting);
    }
    all.push_back(std::move(each));
  }
  return all;
}

Strings names_in(const std::vector<Cohort>& cohorts) {
  Strings names;
  for (const auto& cohort : cohorts) names.push_back(cohort.key.name);
  return distinct(names);
}

void require_comparable(const Strings& compared, const Strings& names) {
  for (const auto& name : compared) {
    if (!has(names, name))
      throw UsageError("no run has the model '" + name + "'", suggest(name, names));
  }
  if (distinct(compared).size() < compared.size())
    throw UsageError("--compare takes two different models");
}

void compare_models(const std::vector<Cohort>& cohorts, const std::vector<Cohort>& chains,
                    const Strings& compared, Report& report) {
  require_comparable(compared, distinct(report.names));
  if (compared.empty() &&
      std::max(names_in(cohorts).size(), names_in(chains).size()) > most_models_compared) {
    report.notes.emplace_back(
        "There are too many models to compare every pair. Name two with --compare.");
    return;
  }
  const auto are_paired = [&](const Key& from, const Key& to) {
    return from.setting == to.setting &&
           (compared.empty() ? from.name < to.name : compared == Strings{from.name, to.name});
  };
  report.between_models = differences(cohorts, report.seed, are_paired);
  report.chains_between_models = chain_differences(chains, report.seed, are_paired);
  if (!compared.empty() && report.between_models.empty() && report.chains_between_models.empty())
    report.notes.push_back(join(compared, " and ") + " share no task under the same setting.");
}

/// A backup beside its original would otherwise pass for a repeat.
void note_copies(Report& report) {
  std::map<std::tuple<std::string, std::string, std::size_t>, const Observation*> originals;
  Strings copies;
  for (const auto& run : report.readings.runs) {
    if (!run.journal_hash) continue;
    const auto [first, is_new] =
        originals.try_emplace({run.task, run.model, *run.journal_hash}, &run);
    if (!is_new) copies.push_back(run.folder.string() + " and " + first->second->folder.string());
  }
  if (!copies.empty()) {
    report.notes.push_back("Copies of a run count as further runs. Here that adds " +
                           counted(copies.size(), "run") + "; " + copies.front() +
                           " have one journal.");
  }
}

void note_what_is_unlike(const std::vector<Cohort>& cohorts, Report& report) {
  std::map<std::string, std::set<std::string>> versions;
  for (const auto& run : report.readings.runs) {
    if (run.valid && !run.fingerprint.empty()) versions[run.task].insert(run.fingerprint);
  }
  for (const auto& [task, seen] : versions) {
    if (seen.size() > 1) {
      report.notes.push_back("The runs of " + task + " are of " + std::to_string(seen.size()) +
                             " versions of the task, its budget, its sandbox or the prompts, and "
                             "are averaged together.");
    }
  }
  const auto note_count = [&](bool Observation::* fact, const std::string& text) {
    const auto count = std::ranges::count_if(
        report.readings.runs, [&](const auto& run) { return run.valid && run.*fact; });
    if (count > 0)
      report.notes.push_back(text + ": " + counted(static_cast<std::size_t>(count), "run") + ".");
  };
  note_count(&Observation::interrupted,
             "Cut off in a round and taken up again, which costs tokens and may change a score");
  note_count(&Observation::unofficial,
             "Scored here, but marked as outside AsynCodeBench's official profile");
  std::set<std::set<std::string>> task_sets;
  for (const auto& cohort : cohorts) task_sets.insert(tasks_of(cohort));
  if (task_sets.size() > 1)
    report.notes.emplace_back(
        "Not every group has valid runs of the same tasks. Compare them by the paired "
        "differences.");
}

}  // namespace

Report analyse(Readings readings, const Strings& compared, std::uint64_t seed) {
  Report report{.readings = std::move(readings), .seed = seed};
  report.names = names_of(report.readings.runs);
  const std::vector<Cohort> cohorts = cohorts_of(report, false);
  report.groups.resize(cohorts.size());
  sys::parallel_for(cohorts.size(), sys::usable_cores(), [&](std::size_t index) {
    report.groups[index] = summarize(cohorts[index].key, cohorts[index].runs, seed);
  });
  report.agreement = agreements(cohorts, report.groups);
  report.frontiers = frontiers(cohorts, names_in(cohorts));
  report.from_single = differences(cohorts, seed, [](const Key& from, const Key& to) {
    return from.protocol == "single" && from.name == to.name;
  });

  const std::vector<Cohort> chains = cohorts_of(report, true);
  for (const auto& cohort : chains) {
    const Runs isolated = runs_where(chains, [&](const Cohort& other) {
      return other.key.name == cohort.key.name && other.key.setting == "verify off, isolated";
    });
    report.chains.push_back(summarize_chains(cohort.key, cohort.runs, isolated, seed));
  }
  report.chains_from_unverified =
      chain_differences(chains, seed, [](const Key& from, const Key& to) {
        return from.setting == "verify off" && from.name == to.name &&
               !contains(to.setting, "isolated");
      });
  compare_models(cohorts, chains, compared, report);
  note_what_is_unlike(cohorts, report);
  note_copies(report);
  return report;
}

}  // namespace handoff::analysis
