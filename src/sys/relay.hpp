#pragma once

#include <string>
#include <vector>

#include "sys/sandbox.hpp"

/// A sandbox has no network, but it can be given a Unix socket. The relay runs inside, and makes
/// that socket a port on the sandbox's own loopback for programs that only speak TCP.
namespace handoff::sys {

/// In the relayed command's variables, the relay replaces this with its port.
inline constexpr auto relay_port = "@RELAY_PORT@";

/// Shares `socket` and this program with the sandbox. Returns the words to put before a command.
std::vector<std::string> share_relay(Sandbox& sandbox, const Path& socket);

/// What `handoff relay SOCKET COMMAND...` does. Returns the command's exit code.
int run_relay(const Path& socket, std::vector<std::string> command);

/// Returns what `use` does with a name for `socket` that fits the hundred bytes of an address.
bool with_short_name(const Path& socket, const std::function<bool(const std::string&)>& use);

}  // namespace handoff::sys
