#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/project.hpp"
#include "sys/files.hpp"

/// What `handoff` alone says. It runs no test, and only reads the repository.
namespace handoff::overview {

/// What a worktree or a branch has that the target lacks.
struct Work {
  std::string branch;  ///< empty if HEAD is detached
  Path folder;
  std::size_t commits = 0;
  std::size_t uncommitted = 0;  ///< files
  bool has_conflicts = false;
  bool is_linked = false;  ///< it is not the main worktree

  [[nodiscard]] bool is_empty() const { return commits == 0 && uncommitted == 0; }
};

/// Something that could not be read. The rest is still worth telling.
struct Problem {
  std::string message;
  std::string remedy;
};

struct Overview {
  enum class Place : std::uint8_t { no_repository, no_checkout, checkout };

  Place place = Place::checkout;
  Work here;
  std::string target;  ///< what `land` would move; empty before the first commit
  std::string trunk;   ///< what the work here is a change of

  std::optional<Path> config_file;
  std::size_t handoffs = 0;
  bool is_config_broken = false;
  Setup setup;
  Strings services;

  std::vector<Work> worktrees;  ///< the others that have files, less the main one
  Strings branches;             ///< ahead of the target and in no worktree, the newest first
  Strings hooked_hosts;
  Strings unhooked_hosts;   ///< whose files are here
  Strings last_landing;     ///< its branches, if it can be undone
  bool is_landing = false;  ///< now, or one was cut short
  std::vector<Problem> problems;
};

struct Step {
  std::string command;
  std::string purpose;
};

/// Looks at the repository that holds the current folder.
Overview look_around();
/// One to three, the most useful first.
std::vector<Step> next_steps(const Overview& seen);

}  // namespace handoff::overview
