#pragma once

#include <functional>
#include <string>

#include "agents/agent.hpp"
#include "sys/json_fwd.hpp"

/// The built-in agent's shell and editor. Both act inside the turn's sandbox.
namespace handoff::agents {

/// In the form that Chat Completions takes.
Json tool_definitions();

/// What to tell the model. A call that is wrong in any way gets an explanation, never an exception.
std::string use_tool(const Turn& turn, const std::string& name, const Json& arguments,
                     const std::function<bool()>& should_stop);

}  // namespace handoff::agents
