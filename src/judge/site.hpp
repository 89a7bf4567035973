#pragma once

#include <string>
#include <vector>

#include "core/settings.hpp"
#include "git/store.hpp"
#include "sys/sandbox.hpp"

namespace handoff::judge {

/// Where our own files appear inside a sandbox.
inline constexpr const char* our_folder = "/tmp/.handoff";

/// Something that the tests need and that git does not hold: `.venv`, `node_modules`, `.env`.
struct Dependency {
  Path source;
  std::string path;  ///< from the root of the tree
};

/// A path at which the judged tree appears inside the sandbox.
struct View {
  Path path;
  std::vector<Dependency> dependencies;
};

/// All that a judge needs to run tests: where trees come from, and what surrounds them.
struct Site {
  git::Store store;
  TestSettings settings;  ///< with the runner and its command filled in
  sys::Sandbox sandbox;
  std::vector<View> views;  ///< tests run in the last one
  Path pool;                ///< holds the snapshots
  unsigned jobs = 1;
  Strings notes;

  // For a user's repository only:
  Strings checkouts;              ///< its worktrees, from which no code may load
  std::vector<Path> git_folders;  ///< where submodules and LFS files are found
  Strings unversioned;            ///< what tests would see there, and do not see here
  Path objects;                   ///< with the next two, lets tests call git in the tree
  std::string head;
  std::string tags;         ///< as in packed-refs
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
/// `settings` with the runner detected from the files of `tree` if it is not named.
TestSettings complete_settings(const Config& config, const git::Store& store,
                               const std::string& tree);
/// Throws if a path under `expose` does not exist.
std::vector<Path> exposed_paths(const TestSettings& settings);

}  // namespace handoff::judge
