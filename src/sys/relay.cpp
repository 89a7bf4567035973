#include "sys/relay.hpp"

#include <netinet/in.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "sys/platform.hpp"
#include "sys/supervisor.hpp"

namespace handoff::sys {
namespace {

void copy_stream(const Descriptor& from, const Descriptor& to) {
  for (std::string bytes; from.read_some(bytes) && to.write_all(bytes);) bytes.clear();
  shutdown(to.get(), SHUT_WR);
}

void serve(const Descriptor& client, const std::string& socket_name) {
  const Descriptor server(socket(AF_UNIX, SOCK_STREAM, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  socket_name.copy(address.sun_path, sizeof address.sun_path - 1);
  if (connect(server.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return;
  const std::jthread requests([&] { copy_stream(client, server); });
  copy_stream(server, client);
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

bool with_short_name(const Path& socket, const std::function<bool(const std::string&)>& use) {
  if (socket.native().size() < sizeof sockaddr_un{}.sun_path) return use(socket);
  std::string folder = "/tmp/handoff-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw_errno("cannot make a folder in /tmp");
  fs::create_directory_symlink(socket.parent_path(), Path(folder) / "link");
  const bool has_worked = use(Path(folder) / "link" / socket.filename());
  remove_tree(folder);
  return has_worked;
}

std::vector<std::string> share_relay(Sandbox& sandbox, const Path& socket) {
  const Path inside = "/tmp/.handoff/relay";
  const auto share = [&](const Path& file, const Path& name) {
    return sandbox.share(fs::canonical(file), inside / name, Mount::Kind::read_only).string();
  };
  std::vector<std::string> words;
  // The sandbox may show other libraries, or none, so this program brings those that it is using.
  for (const auto& library :
       sandbox.isolation == Isolation::off ? std::vector<Path>{} : own_libraries()) {
    const std::string shared = share(library, library.filename());
    if (library.filename().string().starts_with("ld-")) words = {shared, "--library-path", inside};
  }
  words.insert(words.end(), {share(own_program(), "handoff"), "relay",
                             Path(share(socket.parent_path(), "socket")) / socket.filename()});
  return words;
}

int run_relay(const Path& socket_path, std::vector<std::string> command) {
  const Descriptor listener = not_inherited(socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener.get(), generic, size) != 0 || listen(listener.get(), SOMAXCONN) != 0 ||
      getsockname(listener.get(), generic, &size) != 0) {
    throw_errno("the relay cannot listen on loopback");
  }

  std::vector<std::string> variables;
  for (const auto& [name, value] : inherited_environment()) {
    std::string& entry = variables.emplace_back(name).append("=").append(value);
    if (const auto at = entry.find(relay_port); at != std::string::npos) {
      entry.replace(at, std::string_view(relay_port).size(),
                    std::to_string(ntohs(address.sin_port)));
    }
  }
  pid_t child = 0;
  if (posix_spawnp(&child, command.at(0).c_str(), nullptr, nullptr, pointers_to(command).data(),
                   pointers_to(variables).data()) != 0) {
    return 127;
  }
  (void)std::signal(SIGPIPE, SIG_IGN);
  fs::current_path(socket_path.parent_path());  // the whole path may be too long for an address
  std::thread([from = listener.get(), name = socket_path.filename().string()] {
    while (Descriptor client{accept(from, nullptr, nullptr)}) {
      std::thread([name, connection = std::move(client)] { serve(connection, name); }).detach();
    }
  }).detach();
  int status = 0;
  waitpid(child, &status, 0);
  return exit_code_of(status);
}

}  // namespace handoff::sys
