#include "sys/private_network.hpp"

#include <netdb.h>
#include <sys/socket.h>

#include <memory>

#include "sys/error.hpp"

namespace handoff::sys {

PrivateNetwork::PrivateNetwork() {
  throw EnvironmentError("this platform has no private networks");
}

std::vector<int> PrivateNetwork::namespaces() const { return {}; }

bool PrivateNetwork::is_listening(int /*port*/) const { return false; }

bool is_listening(int port) {
  // With no name, these are the loopback addresses.
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (getaddrinfo(nullptr, std::to_string(port).c_str(), &wanted, &first) != 0) return false;
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> addresses(first, freeaddrinfo);
  for (const addrinfo* each = first; each != nullptr; each = each->ai_next) {
    const Descriptor probe = not_inherited(socket(each->ai_family, SOCK_STREAM, 0));
    if (connect(probe.get(), each->ai_addr, each->ai_addrlen) == 0) return true;
  }
  return false;
}

}  // namespace handoff::sys
