#pragma once

#include <optional>
#include <span>
#include <vector>

/// The published metrics, as pure functions. docs/reports.md gives the formulas and their sources.
namespace handoff {

/// One handoff over the integrated checkpoints 1..T.
struct Trajectory {
  int length = 0;             ///< T
  std::optional<int> first;   ///< the first checkpoint at which it passes
  std::optional<int> stable;  ///< the first from which it keeps passing
  int regressions = 0;

  [[nodiscard]] bool closed() const { return stable.has_value(); }
};

Trajectory trace(const std::vector<bool>& passes);

/// part / whole; undefined when the whole is empty.
std::optional<double> share(std::size_t part, std::size_t whole);
/// The mean of k/(T+1), counting 1 for a handoff that never closes. Undefined when T is 1.
std::optional<double> dependency_resolution_step(std::span<const Trajectory> trajectories);
/// Whether 0.5 < k/T <= 0.75.
bool is_in_hopping_window(int step, int length);
/// The share of first closures that are.
std::optional<double> hopping_window_share(std::span<const Trajectory> trajectories);

}  // namespace handoff
