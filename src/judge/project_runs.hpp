#pragma once

#include <set>

#include "core/trace.hpp"
#include "judge/input_tracker.hpp"
#include "judge/kept_output.hpp"
#include "judge/routing.hpp"
#include "packages/installed.hpp"

namespace handoff::judge {

/// The variables of a project's commands: `shared`, with its own packages and programs first.
sys::Environment variables_of(const Project& project, sys::Environment shared, const Path& top,
                              const std::vector<packages::Installed>& installed,
                              const sys::Relocation& relocation = {});

/// `tree` as one project sees it.
runners::RunContext context_of(const Project& project, const runners::RunContext& tree,
                               const std::vector<packages::Installed>& installed);

/// Runs the projects and the checks of one tree that is laid out.
class ProjectRuns {
 public:
  /// With no `tracker`, they are not observed.
  ProjectRuns(runners::RunContext& tree, const codegraph::ProjectMap& map,
              std::vector<packages::Installed> installed, KeptOutput& kept, InputTracker* tracker);

  /// Throws RunnerUnavailable if no project at all can start. Otherwise, each that cannot is a
  /// fault.
  TestReport run(const Selection& selection, bool with_checks);
  [[nodiscard]] Trace take_trace() { return std::move(trace_); }

 private:
  void build_for(const Project& project);
  /// False if it did not have to run.
  bool run_one(const Project& project, const Selection& part);
  TestReport build_and_run(const Project& project, runners::RunContext& context,
                           const Selection& part);
  /// Whether an earlier trial has built it in this snapshot, from this tree.
  bool is_built(const std::string& id);
  TestReport report_unavailable(const Project& project, const runners::RunnerUnavailable& error);

  runners::RunContext* tree_;
  const codegraph::ProjectMap* map_;
  std::vector<packages::Installed> installed_;
  KeptOutput* kept_;
  InputTracker* tracker_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  bool is_whole_ = false;
  bool has_run_tests_ = false;
  TestReport report_;
  Trace trace_;
  std::set<std::string> done_;
  std::vector<runners::RunnerUnavailable> unavailable_;  ///< of projects
};

}  // namespace handoff::judge
