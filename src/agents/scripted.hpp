#pragma once

#include "agents/agent.hpp"
#include "git/store.hpp"

/// Agents with no model, which mark the two ends of every scale.
namespace handoff::agents {

class IdleAgent final : public Agent {
 public:
  [[nodiscard]] Reply work(const Turn& /*turn*/) const override {
    return {.text = "Scripted agent: did nothing.\n"};
  }
};

/// Writes its scope's files as the task's reference has them. As a manager it does nothing.
class ReferenceAgent final : public Agent {
 public:
  /// It writes nothing outside `owned`, the paths of all units.
  ReferenceAgent(git::Store store, TreeId reference_tree, Strings owned)
      : store_(std::move(store)), reference_(std::move(reference_tree)), owned_(std::move(owned)) {}

  [[nodiscard]] Reply work(const Turn& turn) const override;

 private:
  git::Store store_;
  TreeId reference_;
  Strings owned_;
};

}  // namespace handoff::agents
