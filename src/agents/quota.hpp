#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "core/campaign_result.hpp"
#include "core/history.hpp"
#include "sys/files.hpp"

namespace handoff::agents {

/// What a number of runs have spent together, and may spend. It is a file, so that the runs may be
/// on any machines that share a folder.
struct Ledger {
  Path file;  ///< empty: nothing is counted
  std::optional<std::int64_t> tokens;
  std::optional<double> cost;

  [[nodiscard]] Charges total() const;
  [[nodiscard]] bool is_spent() const;
  void charge(const ModelCall& call) const;
};

/// How many requests an endpoint is sent at once, by all runs that share the folder.
struct Slots {
  Path folder;
  int count = 0;  ///< 0: any number

  /// Nothing if all are taken.
  [[nodiscard]] std::optional<sys::FileLock> try_to_take() const;
};

/// How the runs of one command reach their models.
struct Access {
  int retries = 8;
  Ledger ledger;
  std::function<Slots(const std::string& base_url)> slots_for = [](const auto&) { return Slots{}; };
};

}  // namespace handoff::agents
