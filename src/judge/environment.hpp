#pragma once

#include <string>
#include <vector>

#include "core/settings.hpp"
#include "git/store.hpp"
#include "snapshot/dependencies.hpp"
#include "snapshot/git_folder.hpp"
#include "snapshot/originals.hpp"
#include "sys/sandbox.hpp"

namespace handoff::judge {

/// All that a judge needs to run tests: where trees come from, and what surrounds them.
struct TestEnvironment {
  git::Store store;
  TestSettings settings;  ///< with the runner and its command filled in
  sys::Sandbox sandbox;
  std::vector<snapshot::View> views;  ///< tests run in the last one
  Path pool;                          ///< holds the snapshots
  unsigned jobs = 1;
  Strings notes;

  // For a user's repository only:
  Strings checkouts;              ///< its worktrees, from which no code may load
  std::vector<Path> git_folders;  ///< where submodules and LFS files are found
  Strings unversioned;            ///< what tests would see there, and do not see here
  snapshot::GitHistory history;
  snapshot::Originals originals;
  std::string conversions;  ///< the settings by which git changes a file as it writes it
};

/// The flags that say how tests are run.
struct Options {
  bool sandbox = true;
  bool cache = true;
  bool pull = false;
  unsigned jobs = 0;  ///< 0: as many as is safe and useful
};

/// Trees that share a network or a compiler's cores are judged one at a time, unless asked.
unsigned jobs_for(const Options& options, const TestSettings& settings,
                  const sys::Sandbox& sandbox);
/// Throws if a path under `expose` does not exist.
std::vector<Path> exposed_paths(const TestSettings& settings);

}  // namespace handoff::judge
