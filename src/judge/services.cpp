#include "judge/services.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "judge/refused_writes.hpp"
#include "snapshot/dependencies.hpp"
#include "sys/hash.hpp"
#include "sys/signals.hpp"

namespace handoff::judge {
namespace {

using Kind = sys::Mount::Kind;

constexpr unsigned nobody = 65534;
constexpr Seconds least_start_time{60};

bool is_confined(const sys::Sandbox& sandbox) { return sandbox.isolation != sys::Isolation::off; }

/// Without a sandbox, root's servers run as another user, who cannot enter the cache. The name is
/// the snapshot's own, so what a killed trial left goes with the next.
Path folder_for(const runners::RunContext& context) {
  if (is_confined(context.sandbox) || geteuid() != 0) return context.io.host / "services";
  return "/tmp/handoff-services-" + sys::short_hash(context.io.host.string());
}

[[noreturn]] void fail(const Service& service, const std::string& what, const std::string& output) {
  throw ServiceUnavailable(
      trim(fmt::format("the service {} {}\n{}", service.name, what, tail(printable(output), 1500))),
      "Install it, or correct [services." + service.name + "] in handoff.toml.");
}

}  // namespace

sys::Environment with_server_programs(sys::Environment env) {
  std::vector<Path> versions = sys::entries_of("/usr/lib/postgresql");
  std::ranges::sort(versions, std::greater());
  for (const auto& version : versions) env["PATH"] += ":" + (version / "bin").string();
  return env;
}

Services::Folder::Folder(Path path) : path_(std::move(path)) {
  sys::remove_tree(path_);
  if (!fs::create_directory(path_)) throw EnvironmentError(path_.string() + " is in the way");
}

Services::Folder::~Folder() {
  std::error_code left_to_the_next_trial;
  fs::remove_all(path_, left_to_the_next_trial);
}

Services::Services(const std::vector<Service>& services, runners::RunContext& context,
                   const sys::Environment& seed_env)
    : folder_(folder_for(context)) {
  sys::Sandbox& sandbox = context.sandbox;
  if (sandbox.has_private_network()) sandbox.namespaces = network_.emplace().namespaces();
  if (is_confined(sandbox)) share_sockets(sandbox);
  sandbox.env = with_server_programs(sandbox.env);
  for (const auto& service : services) start(service, context);
  for (const auto& service : services) {
    if (service.seed.empty()) continue;
    const sys::Exit exit =
        context.run({.script = service.seed, .env = seed_env, .runs_tests = false});
    if (!exit.ok()) require_no_refusal(runners::last_words(exit), context);
    if (!exit.ok()) fail(service, "could not be seeded", runners::last_words(exit));
  }
}

/// Servers and their clients also meet at Unix sockets, in these folders.
void Services::share_sockets(sys::Sandbox& sandbox) const {
  for (const char* name : {"tmp", "run"}) fs::create_directory(folder_.path() / name);
  for (auto& mount : sandbox.mounts) {
    if (mount.target == "/tmp") mount = {Kind::writable, folder_.path() / "tmp", "/tmp"};
  }
  for (const char* place : {"/run/postgresql", "/run/mysqld", "/run/redis"}) {
    if (sys::is_folder(place)) sandbox.share(folder_.path() / "run", place);
  }
}

bool Services::is_listening(int port) const {
  return network_ ? network_->is_listening(port) : sys::is_listening(port);
}

void Services::start(const Service& service, const runners::RunContext& tests) {
  if (service.port != 0 && is_listening(service.port)) {
    throw EnvironmentError(
        fmt::format("the service {} needs port {}, which is in use", service.name, service.port),
        "Stop what listens there, or give the service another port.");
  }
  sys::Sandbox sandbox = tests.sandbox;
  const Path own = folder_.path() / std::to_string(servers_.size());
  fs::create_directories(own / "data");
  fs::permissions(own / "data", fs::perms::owner_all);
  const Path inside = sandbox.share(own, Path(snapshot::our_folder) / "services" / own.filename());

  // PostgreSQL, for one, refuses to run as root.
  Strings as_user;
  if (geteuid() == 0 && is_confined(sandbox)) {
    // It keeps its name, since a database makes that its first user's.
    sys::write_file(own / "passwd", fmt::format("root:x:{0}:{0}::/tmp:/bin/sh\n", nobody));
    sandbox.share(own / "passwd", "/etc/passwd", Kind::read_only);
    sandbox.user = nobody;
  } else if (geteuid() == 0) {
    for (const Path& each : {own, own / "data"}) {
      if (chown(each.c_str(), nobody, nobody) != 0)
        sys::throw_errno("cannot give away " + own.string());
    }
    // It may still read the tree and the user's programs, which lie in root's own folders.
    as_user = {
        "setpriv",        fmt::format("--reuid={}", nobody), fmt::format("--regid={}", nobody),
        "--clear-groups", "--inh-caps=+dac_override",        "--ambient-caps=+dac_override"};
  }
  const auto command_for = [&](const std::string& script) {
    sys::Command command =
        tests.command_for({.script = script, .env = {{"HANDOFF_SERVICE_DIR", inside / "data"}}});
    command.argv.insert(command.argv.begin(), as_user.begin(), as_user.end());
    return command;
  };
  const Seconds limit = std::max(least_start_time, tests.settings.timeout);
  if (!service.setup.empty()) {
    const sys::Exit exit =
        sandbox.run(command_for(service.setup), {.timeout = tests.settings.process_timeout});
    if (!exit.ok()) require_no_refusal(runners::last_words(exit), tests);
    if (!exit.ok()) fail(service, "could not be set up", runners::last_words(exit));
  }

  // A command that leaves its server in the background has to be outlived.
  servers_.emplace_back(sandbox.confined(command_for(fmt::format(
      "exec >{0}/log 2>&1 3>&-\n(\n{1}\n) || echo $? >{0}/failed\nexec sleep 2147483647",
      shell_quote(inside.string()), service.start))));
  const auto log = [&] { return sys::read_untrusted(own / "log").value_or(""); };
  const auto began = std::chrono::steady_clock::now();
  for (std::string answer;; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    sys::throw_if_interrupted();
    if (sys::is_file(own / "failed")) {
      require_no_refusal(log(), tests);
      fail(service, "did not start", log());
    }
    if (std::chrono::steady_clock::now() - began > limit)
      fail(service, fmt::format("was not ready after {:g} s", limit.count()), log() + answer);
    if (service.port != 0 && !is_listening(service.port)) continue;
    if (service.ready.empty()) return;
    const sys::Exit exit = sandbox.run(command_for(service.ready), {.timeout = limit});
    if (exit.ok()) return;
    answer = runners::last_words(exit);
    if (exit.could_not_start()) fail(service, "has a `ready` command that did not start", answer);
  }
}

}  // namespace handoff::judge
