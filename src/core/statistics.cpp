#include "core/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace handoff {
namespace {

constexpr std::size_t resamples = 10'000;

bool is_constant(std::span<const double> values) {
  return std::ranges::adjacent_find(values, std::not_equal_to<>()) == values.end();
}

Sample ranks_of(std::span<const double> values) {
  Sample sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  Sample ranks;
  for (const double value : values) {
    const auto ties = std::ranges::equal_range(sorted, value);
    ranks.push_back(
        static_cast<double>((ties.begin() - sorted.begin()) + (ties.end() - sorted.begin()) + 1) /
        2);
  }
  return ranks;
}

/// Between the two nearest values, as NumPy does.
double quantile(const Sample& sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[below + 1], place - static_cast<double>(below));
}

}  // namespace

std::optional<double> mean(std::span<const double> values) {
  if (values.empty()) return std::nullopt;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::optional<double> pearson(std::span<const double> x, std::span<const double> y) {
  if (is_constant(x) || is_constant(y)) return std::nullopt;
  const double x_mean = mean(x).value_or(0);
  const double y_mean = mean(y).value_or(0);
  double products = 0;
  double x_squares = 0;
  double y_squares = 0;
  for (std::size_t index = 0; index < x.size(); ++index) {
    products += (x[index] - x_mean) * (y[index] - y_mean);
    x_squares += std::pow(x[index] - x_mean, 2);
    y_squares += std::pow(y[index] - y_mean, 2);
  }
  return std::clamp(products / std::sqrt(x_squares * y_squares), -1.0, 1.0);
}

std::optional<double> spearman(std::span<const double> x, std::span<const double> y) {
  return pearson(ranks_of(x), ranks_of(y));
}

std::optional<Interval> bootstrap_mean(std::span<const double> values, std::uint64_t seed) {
  if (values.size() < 2) return std::nullopt;
  if (is_constant(values)) return Interval{values.front(), values.front()};
  // The standard fixes this generator's output, but not that of its distributions.
  std::mt19937_64 random(seed);
  Sample means(resamples);
  for (double& each : means) {
    for (std::size_t draw = 0; draw < values.size(); ++draw)
      each += values[((random() >> 32U) * values.size()) >> 32U];
    each /= static_cast<double>(values.size());
  }
  std::ranges::sort(means);
  return Interval{quantile(means, 0.025), quantile(means, 0.975)};
}

}  // namespace handoff
