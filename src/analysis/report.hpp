#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

#include "analysis/reading.hpp"
#include "core/chain_result.hpp"
#include "core/statistics.hpp"

/// Many runs as tables. docs/reports.md defines each figure.
namespace handoff::analysis {

/// A mean over tasks of each task's mean over its runs.
struct Estimate {
  std::optional<double> mean;
  std::optional<Interval> interval;
  std::size_t tasks = 0;
};

/// The runs of one model under one setting.
struct Key {
  std::string name;  ///< the model, with its agent if the model has several
  std::string model;
  std::string agent;
  std::string protocol;
  std::string setting;
  bool notice = false;
};

/// How far Test Pass Rate and ADPR agree.
struct Agreement {
  std::string scope;
  std::size_t points = 0;
  std::optional<double> pearson;
  std::optional<double> spearman;
  std::optional<double> gap;  ///< Test Pass Rate less ADPR
  Ratio masked;               ///< at or over 80% of the tests, under 50% of the handoffs
};

struct ClosurePoint {
  double at = 0;
  std::size_t first_closures = 0;
  std::size_t in_window = 0;  ///< of those
  double closed = 0;          ///< the share of all handoffs that have closed by then
};

struct Group {
  Key key;
  bool scripted = false;
  std::size_t runs = 0;  ///< valid ones
  std::size_t invalid = 0;
  Ratio successes;
  Estimate adpr;
  Estimate test_pass_rate;
  Estimate drs;
  Estimate tokens;
  Estimate cost;
  Ratio resolved;
  int regressions = 0;
  Ratio window;
  std::optional<double> window_by_schedule;
  Ratio last_merge_in_window;
  std::vector<ClosurePoint> by_progress;
  std::vector<ClosurePoint> by_checkpoint;
  std::map<std::string, Ratio> by_type;
  Ratio interference;
  Agreement agreement;
};

/// `to` less `from`, on the tasks that both have.
struct Difference {
  Key from;
  Key to;
  Estimate adpr;
  Estimate test_pass_rate;
  Estimate tokens;

  [[nodiscard]] std::size_t tasks() const { return std::max(adpr.tasks, test_pass_rate.tasks); }
};

/// The same, on the chains that both have.
struct ChainDifference {
  Key from;
  Key to;
  Estimate final_pass;
  Estimate strict_pass;
  Estimate regressed;
  Estimate tokens;

  [[nodiscard]] std::size_t tasks() const { return final_pass.tasks; }
};

/// One model's settings that no other beats on both tokens and the measure.
struct Frontier {
  std::string name;
  std::size_t tasks = 0;  ///< those that all its settings have
  Strings by_adpr;
  Strings by_test_pass_rate;
  Strings disagreement;  ///< on one of the two only
};

struct ChainGroup {
  Key key;
  bool scripted = false;
  std::size_t runs = 0;
  std::size_t invalid = 0;
  Estimate final_pass;
  Estimate strict_pass;
  Estimate regressed;
  Estimate pass_at_issue;
  Estimate tokens;
  Ratio ever_passed;                    ///< chains of which any repeat passes
  std::optional<double> isolated_rate;  ///< of the same model's steps, on the same chains
};

struct Report {
  Readings readings;
  Strings names;  ///< for each run, that of its key
  std::uint64_t seed = 0;
  std::vector<Group> groups;
  std::vector<Agreement> agreement;  ///< the first is over all runs
  std::vector<Frontier> frontiers;
  std::vector<Difference> from_single;
  std::vector<Difference> between_models;
  std::vector<ChainGroup> chains;
  std::vector<ChainDifference> chains_from_unverified;
  std::vector<ChainDifference> chains_between_models;
  Strings notes;
};

/// `compared` are two models; with none, every pair is compared unless there are very many.
Report analyse(Readings readings, const Strings& compared, std::uint64_t seed);

}  // namespace handoff::analysis
