#include "sys/private_network.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/nsfs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <fstream>

#include "sys/error.hpp"

namespace handoff::sys {
namespace {

bool is_our_own(const Descriptor& users) {
  struct stat theirs{};
  struct stat ours{};
  return fstat(users.get(), &theirs) == 0 && stat("/proc/self/ns/user", &ours) == 0 &&
         theirs.st_ino == ours.st_ino;
}

bool has_listener(int port, const Path& process) {
  constexpr std::string_view listening = "0A";
  const std::string ending = fmt::format(":{:04X}", port);
  for (const char* table : {"net/tcp", "net/tcp6"}) {
    std::ifstream sockets(process / table);
    for (std::string number, local, remote, state, rest;
         sockets >> number >> local >> remote >> state && std::getline(sockets, rest);) {
      if (state == listening && local.ends_with(ending)) return true;
    }
  }
  return false;
}

}  // namespace

// bubblewrap makes it, since a system may allow namespaces to that program alone.
PrivateNetwork::PrivateNetwork()
    : holder_(
          Command{.argv = {"bwrap", "--die-with-parent", "--unshare-net", "--dev-bind", "/", "/",
                           "--", "/bin/sh", "-c", "read line <&3 && echo $$ >&3 && read line <&3"},
                  .folder = "/"}) {
  const Exit started = holder_->ask("", {.timeout = std::chrono::minutes(1)});
  process_ = "/proc/" + started.reply;
  Descriptor network(open((process_ / "ns/net").c_str(), O_RDONLY | O_CLOEXEC));
  Descriptor users(network ? ioctl(network.get(), NS_GET_USERNS) : -1);
  if (!users) {
    throw EnvironmentError("cannot make a private network for services: " + started.err,
                           "Run `handoff doctor`.");
  }
  // Only a member of the user namespace that owns a network may join it.
  if (!is_our_own(users)) namespaces_.push_back(std::move(users));
  namespaces_.push_back(std::move(network));
}

std::vector<int> PrivateNetwork::namespaces() const {
  std::vector<int> numbers;
  for (const auto& each : namespaces_) numbers.push_back(each.get());
  return numbers;
}

bool PrivateNetwork::is_listening(int port) const { return has_listener(port, process_); }

bool is_listening(int port) { return has_listener(port, "/proc/self"); }

}  // namespace handoff::sys
