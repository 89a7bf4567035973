#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/text.hpp"

namespace handoff {

/// What the budgets have counted.
struct Charges {
  std::int64_t tokens = 0;
  double cost = 0;
};

enum class CellStatus : std::uint8_t { missing, invalid, valid };

inline std::string_view to_string(CellStatus status) {
  return std::array{"missing", "invalid", "valid"}.at(static_cast<std::size_t>(status));
}

struct CellState {
  CellStatus status = CellStatus::missing;
  std::string reason;      ///< why it is not valid, if that is known
  bool has_ended = false;  ///< by itself, and not by a kill
};

/// A campaign under way.
struct Standing {
  std::size_t valid = 0;
  std::size_t invalid = 0;  ///< since this process began
  std::size_t running = 0;  ///< on Slurm, those that wait too
  std::size_t total = 0;
  Charges spent;
};

struct CampaignResult {
  struct Run {
    std::string task;
    std::string agent;
    std::string model;
    std::string setting;
    int repeat = 1;
    std::string folder;
    CellState state;
  };

  std::string out;
  bool dry_run = false;
  std::vector<Run> runs;
  Charges spent;
  /// The most that the runs which are not valid may still spend; unset if nothing caps it.
  std::optional<double> most_tokens;
  std::optional<double> most_cost;
  Strings notes;

  [[nodiscard]] std::size_t count(CellStatus status) const {
    return static_cast<std::size_t>(
        std::ranges::count_if(runs, [&](const Run& run) { return run.state.status == status; }));
  }
};

}  // namespace handoff
