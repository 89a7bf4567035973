#pragma once

#include <string>

#include "hook/objection.hpp"

namespace handoff::hook {

/// Answers one event of Claude Code's or Codex's hooks, JSON for JSON. It enters the event's
/// folder.
std::string answer_agent(const std::string& event, const HookOptions& options);
/// The answer that lets an agent go on, and shows its user a warning.
std::string warning_for_agent(const std::string& text);

/// To the commit that git is about to make.
Objection objection_to_commit(const HookOptions& options);

}  // namespace handoff::hook
