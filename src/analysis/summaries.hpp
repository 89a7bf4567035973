#pragma once

#include <functional>

#include "analysis/report.hpp"

/// The figures of one group of runs.
namespace handoff::analysis {

using Runs = std::vector<const Observation*>;
using Measure = std::function<std::optional<double>(const Observation&)>;
using TaskMeans = std::map<std::string, double>;

/// 1 for a chain of which the fact holds, and otherwise 0.
Measure chain_rate(bool ChainFacts::* fact);
/// Over the valid runs that have the measure.
TaskMeans task_means(const Runs& runs, const Measure& measure);
Estimate estimate(const TaskMeans& means, std::uint64_t seed);

Agreement agreement_of(const std::string& scope, const Sample& test_pass_rates,
                       const Sample& adprs);
Agreement agreement_of(const std::string& scope, const Runs& runs);

Group summarize(const Key& key, const Runs& runs, std::uint64_t seed);
/// `isolated` are the same model's isolated chains.
ChainGroup summarize_chains(const Key& key, const Runs& runs, const Runs& isolated,
                            std::uint64_t seed);

}  // namespace handoff::analysis
