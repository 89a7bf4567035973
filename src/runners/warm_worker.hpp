#pragma once

#include <optional>
#include <string>

#include "runners/workbench.hpp"

namespace handoff::runners {

/// A sandbox that stays, with a Python in it that has loaded pytest and no project code. It forks
/// for each run. assets/python/handoff_worker.py is its other half, and says when it gives up.
class WarmWorker {
 public:
  /// As if `command` were started with `args`. Nothing if it has to be started cold after all.
  /// A worker serves only the same command, mounts and `circumstances`.
  std::optional<sys::Exit> run(const Workbench& bench, const sys::Command& command,
                               const Strings& args, const std::string& circumstances,
                               const sys::Watch& watch);

 private:
  void start(const Workbench& bench, sys::Command command, const Strings& args);

  std::optional<sys::Process> process_;
  std::string purpose_;
  int refusals_ = 0;  ///< by new workers, in a row
};

}  // namespace handoff::runners
