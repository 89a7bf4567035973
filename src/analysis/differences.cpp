#include "analysis/differences.hpp"

#include <cmath>

#include "sys/parallel.hpp"

namespace handoff::analysis {
namespace {

struct Pair {
  const Cohort* from;
  const Cohort* to;

  [[nodiscard]] Estimate gain(const Measure& measure, std::uint64_t seed) const {
    const TaskMeans before = task_means(from->runs, measure);
    TaskMeans gains;
    for (const auto& [task, value] : task_means(to->runs, measure)) {
      if (!before.contains(task)) continue;
      const double gained = value - before.at(task);
      gains[task] = std::abs(gained) < rounding ? 0 : gained;
    }
    return estimate(gains, seed);
  }
};

template <typename Result, typename Compare>
std::vector<Result> compare_pairs(const std::vector<Cohort>& cohorts, const Pairing& are_paired,
                                  const Compare& compare) {
  std::vector<Pair> pairs;
  for (const auto& from : cohorts) {
    for (const auto& to : cohorts) {
      if (&from != &to && are_paired(from.key, to.key)) pairs.push_back({&from, &to});
    }
  }
  std::vector<Result> all(pairs.size());
  sys::parallel_for(pairs.size(), sys::usable_cores(),
                    [&](std::size_t index) { all[index] = compare(pairs[index]); });
  std::erase_if(all, [](const Result& each) { return each.tasks() == 0; });
  return all;
}

}  // namespace

std::vector<Difference> differences(const std::vector<Cohort>& cohorts, std::uint64_t seed,
                                    const Pairing& are_paired) {
  return compare_pairs<Difference>(cohorts, are_paired, [&](const Pair& pair) {
    return Difference{pair.from->key, pair.to->key, pair.gain(&Observation::adpr, seed),
                      pair.gain(&Observation::test_pass_rate, seed),
                      pair.gain(&Observation::tokens, seed)};
  });
}

std::vector<ChainDifference> chain_differences(const std::vector<Cohort>& chains,
                                               std::uint64_t seed, const Pairing& are_paired) {
  return compare_pairs<ChainDifference>(chains, are_paired, [&](const Pair& pair) {
    return ChainDifference{pair.from->key,
                           pair.to->key,
                           pair.gain(chain_rate(&ChainFacts::final_pass), seed),
                           pair.gain(chain_rate(&ChainFacts::strict_pass), seed),
                           pair.gain(chain_rate(&ChainFacts::regressed), seed),
                           pair.gain(&Observation::tokens, seed)};
  });
}

}  // namespace handoff::analysis
