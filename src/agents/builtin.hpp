#pragma once

#include "agents/agent.hpp"
#include "agents/endpoint.hpp"

namespace handoff::agents {

/// A tool-calling loop over Chat Completions, with a shell and a file editor.
class BuiltinAgent final : public Agent {
 public:
  /// `nudge` is said to a model whose answer is neither a tool call nor a reply.
  BuiltinAgent(Endpoint endpoint, std::string system_prompt, std::string nudge)
      : endpoint_(std::move(endpoint)),
        system_prompt_(std::move(system_prompt)),
        nudge_(std::move(nudge)) {}

  [[nodiscard]] Reply work(const Turn& turn) const override;

 private:
  Endpoint endpoint_;
  std::string system_prompt_;
  std::string nudge_;
};

}  // namespace handoff::agents
