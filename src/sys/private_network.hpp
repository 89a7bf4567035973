#pragma once

#include <vector>

#include "sys/process.hpp"

namespace handoff::sys {

/// A loopback of its own, which several sandboxes can join. It lasts as long as this object.
class PrivateNetwork {
 public:
  /// Throws EnvironmentError if bubblewrap cannot make one.
  PrivateNetwork();

  /// For `Sandbox::namespaces`.
  [[nodiscard]] std::vector<int> namespaces() const;
  [[nodiscard]] bool is_listening(int port) const;

 private:
  std::optional<Process> holder_;
  Path process_;  ///< the holder's folder under /proc
  std::vector<Descriptor> namespaces_;
};

/// Whether a TCP socket listens on `port`, in this process's network.
bool is_listening(int port);

}  // namespace handoff::sys
