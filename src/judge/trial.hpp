#pragma once

#include "core/trace.hpp"
#include "judge/environment.hpp"
#include "judge/judge.hpp"
#include "runners/inputs.hpp"
#include "runners/warm_worker.hpp"
#include "snapshot/snapshot.hpp"

namespace handoff::judge {

struct Trial {
  TestReport report;
  int test_runs = 0;
  Strings notes;
  Trace trace;               ///< empty unless it was asked for
  runners::Inputs inputs;    ///< nothing if the same question may well get another answer
  bool saw_history = false;  ///< its tests used the git repository around the tree
};

/// Where trials are held, one after another.
struct WorkerSlot {
  snapshot::Snapshot snapshot;
  Strings supplied;  ///< what the last trial had that git does not hold
  runners::WarmWorker worker;
};

enum class Start : std::uint8_t { warm, cold, traced };

/// Lays a tree out in a snapshot and runs the selected tests on it. Nothing is remembered.
/// `expect_inputs` hears of some while the tests still run.
Trial run_trial(const TestEnvironment& environment, WorkerSlot& slot, const Question& question,
                Start start, const std::function<void(const Strings&)>& expect_inputs);

}  // namespace handoff::judge
