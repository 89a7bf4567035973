#pragma once

#include <vector>

#include "core/settings.hpp"
#include "sys/files.hpp"

namespace handoff::agents {

/// The files and folders without which an agent's program cannot start: the program, its script,
/// its interpreter and their installations. Nothing else that the command names is among them.
/// Throws EnvironmentError if a preset's program is not installed.
std::vector<Path> installation_of(const AgentPreset& preset);

}  // namespace handoff::agents
