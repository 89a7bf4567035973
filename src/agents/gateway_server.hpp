#pragma once

#include <memory>
#include <string>

#include "agents/gateway.hpp"
#include "sys/scratch.hpp"

namespace handoff::agents {

/// Serves a gateway over HTTP on a Unix socket, to agents that are other programs.
class GatewayServer {
 public:
  explicit GatewayServer(Gateway& gateway);
  GatewayServer(const GatewayServer&) = delete;
  GatewayServer& operator=(const GatewayServer&) = delete;
  /// Ends the calls under way, and returns once each is recorded.
  ~GatewayServer();

  [[nodiscard]] Path socket() const { return folder_.path() / "gateway"; }
  /// Every URL starts with this secret: without a sandbox, other users can reach the relay's port.
  [[nodiscard]] const std::string& prefix() const { return prefix_; }

 private:
  struct Http;

  Gateway* gateway_;
  sys::ScratchFolder folder_;
  std::string prefix_;
  std::unique_ptr<Http> http_;
};

}  // namespace handoff::agents
