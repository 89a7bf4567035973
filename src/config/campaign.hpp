#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/history.hpp"
#include "sys/files.hpp"

namespace handoff::config {

/// One agent with one model.
struct Contender {
  std::string name;
  AgentChoice agent;
  AgentChoice manager;  ///< for the protocols that have one
  AgentChoice reviewer;
  std::string table;  ///< `name` without the model
};

/// What a campaign's file says. docs/benchmarking.md describes it.
struct Campaign {
  Path file;
  Path out;
  std::vector<Path> tasks;  ///< their configurations
  std::vector<Contender> contenders;
  Strings protocols;
  std::vector<ChainSetup> chain_settings;
  int repeats = 1;
  unsigned jobs = 0;  ///< 0: as many as the engine likes
  std::optional<int> retries;
  Path prompts;
  Strings expose;
  std::map<std::string, int> concurrency;  ///< by an endpoint's URL
  std::optional<std::int64_t> tokens;
  std::optional<double> cost;
  std::map<std::string, Price> prices;
  Strings sbatch_options;
  /// A task's budget, with what [each_run] sets in place of its own.
  std::function<Budget(const Budget&)> budget_of;
};

Campaign load_campaign(const Path& file);
/// How a campaign names an endpoint: its URL, or "default".
std::string endpoint_name(std::string base_url);

}  // namespace handoff::config
