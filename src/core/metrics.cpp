#include "core/metrics.hpp"

namespace handoff {

Trajectory trace(const std::vector<bool>& passes) {
  Trajectory trajectory;
  for (const bool passed : passes) {
    const int step = ++trajectory.length;
    if (passed) {
      trajectory.first = trajectory.first.value_or(step);
      trajectory.stable = trajectory.stable.value_or(step);
    } else if (trajectory.stable) {
      trajectory.stable.reset();
      ++trajectory.regressions;
    }
  }
  return trajectory;
}

std::optional<double> share(std::size_t part, std::size_t whole) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

std::optional<double> dependency_resolution_step(std::span<const Trajectory> trajectories) {
  if (trajectories.empty() || trajectories.front().length <= 1) return std::nullopt;
  const int never = trajectories.front().length + 1;
  std::size_t steps = 0;
  for (const auto& each : trajectories)
    steps += static_cast<std::size_t>(each.first.value_or(never));
  return share(steps, trajectories.size() * static_cast<std::size_t>(never));
}

bool is_in_hopping_window(int step, int length) {
  return 2 * step > length && 4 * step <= 3 * length;
}

std::optional<double> hopping_window_share(std::span<const Trajectory> trajectories) {
  std::size_t closures = 0;
  std::size_t inside = 0;
  for (const auto& each : trajectories) {
    if (!each.first) continue;
    ++closures;
    if (is_in_hopping_window(*each.first, each.length)) ++inside;
  }
  return share(inside, closures);
}

}  // namespace handoff
