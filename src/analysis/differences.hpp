#pragma once

#include "analysis/summaries.hpp"

/// Groups of runs against each other, paired by task.
namespace handoff::analysis {

/// Means that differ by less are equal.
inline constexpr double rounding = 1e-12;

struct Cohort {
  Key key;
  Runs runs;
};

using Pairing = std::function<bool(const Key& from, const Key& to)>;

/// These leave out a pair that shares no task.
std::vector<Difference> differences(const std::vector<Cohort>& cohorts, std::uint64_t seed,
                                    const Pairing& are_paired);
std::vector<ChainDifference> chain_differences(const std::vector<Cohort>& chains,
                                               std::uint64_t seed, const Pairing& are_paired);

}  // namespace handoff::analysis
