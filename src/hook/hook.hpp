#pragma once

#include <string>

#include "judge/environment.hpp"

namespace handoff::hook {

struct HookOptions {
  Path config;       ///< from the root of the worktree
  std::string base;  ///< the branch that the work will land on; empty: find it
  int repeats = 3;   ///< how often one stop may be refused
  bool suite = true;
  judge::Options options;
};

/// Answers one event of Claude Code's or Codex's hooks, JSON for JSON. It enters the event's
/// folder.
std::string answer_agent(const std::string& event, const HookOptions& options);
/// The answer that lets an agent go on, and shows its user a warning.
std::string warning_for_agent(const std::string& text);

/// What the commit that git is about to make has broken, for its author to read; or "".
std::string objection_to_commit(const HookOptions& options);

}  // namespace handoff::hook
