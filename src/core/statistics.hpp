#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

/// Each of these is undefined, rather than 0, for a sample that cannot give it.
namespace handoff {

using Sample = std::vector<double>;

struct Interval {
  double low = 0;
  double high = 0;
};

std::optional<double> mean(std::span<const double> values);
std::optional<double> pearson(std::span<const double> x, std::span<const double> y);
/// Tied values share the mean of their ranks.
std::optional<double> spearman(std::span<const double> x, std::span<const double> y);

/// The 95% percentile interval of the mean, from 10,000 resamples. The same values and seed give
/// the same interval on every machine.
std::optional<Interval> bootstrap_mean(std::span<const double> values, std::uint64_t seed);

}  // namespace handoff
