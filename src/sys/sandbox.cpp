#include "sys/sandbox.hpp"

#include <map>
#include <mutex>

#include "sys/container.hpp"
#include "sys/error.hpp"
#include "sys/platform.hpp"
#include "sys/write_guard.hpp"

namespace handoff::sys {
namespace {

using Words = std::vector<std::string>;

void add(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

Words bubblewrap(bool network) {
  // Root keeps its capabilities inside unless they are dropped.
  Words words{which("bwrap").value_or("bwrap"),
              "--die-with-parent",
              "--new-session",
              "--unshare-pid",
              "--unshare-ipc",
              "--cap-drop",
              "ALL"};
  if (!network) words.emplace_back("--unshare-net");
  return words;
}

Words mount_words(const Mount& mount) {
  switch (mount.kind) {
    case Mount::Kind::writable:
      return {"--bind", mount.source, mount.target};
    case Mount::Kind::empty:
      return {"--tmpfs", mount.target};
    case Mount::Kind::link:
      return {"--symlink", mount.source, mount.target};
    case Mount::Kind::layered:
      return {"--overlay-src",         mount.source,           "--overlay",
              mount.changes / "files", mount.changes / "work", mount.target};
    case Mount::Kind::disposable:
      if (can_overlay(mount.source))
        return {"--overlay-src", mount.source, "--tmp-overlay", mount.target};
      break;
    case Mount::Kind::read_only:
      break;
  }
  return {"--ro-bind", mount.source, mount.target};
}

Command in_bubblewrap(const Sandbox& sandbox, Command command) {
  Words words = bubblewrap(sandbox.network || !sandbox.namespaces.empty());
  command.namespaces = sandbox.namespaces;
  if (command.observation) command.observation->has_launcher = true;
  if (sandbox.user) {
    const std::string id = std::to_string(*sandbox.user);
    add(words, {"--unshare-user", "--uid", id, "--gid", id});
  }
  for (const auto& mount : sandbox.mounts) add(words, mount_words(mount));
  add(words, {"--dev", "/dev", "--proc", "/proc", "--chdir", command.folder, "--"});
  add(words, command.argv);
  command.argv = std::move(words);
  command.folder = "/";
  return command;
}

Exit try_bubblewrap(const Words& mounts) {
  if (!has_namespaces()) return {.code = 1};
  Words words = bubblewrap(false);
  add(words, {"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"});
  add(words, mounts);
  add(words, {"--", "/bin/sh", "-c", ":"});
  return run({.argv = words, .folder = "/"});
}

}  // namespace

std::string_view to_string(Isolation isolation) {
  if (isolation == Isolation::off) return "off";
  return isolation == Isolation::bubblewrap ? "bubblewrap" : "container";
}

Path Sandbox::share(const Path& source, const Path& target, Mount::Kind kind) {
  if (isolation == Isolation::off) {
    if (is_guarded(*this) && kind == Mount::Kind::writable)
      mounts.push_back({kind, source, source});
    return source;
  }
  mounts.push_back({kind, source, target});
  return target;
}

bool Sandbox::can_be_observed() const {
  if (!can_observe()) return false;
  if (isolation != Isolation::bubblewrap) return isolation == Isolation::off;
  // Under a tracer it would not get its privileges.
  static const bool is_setuid = (fs::status(which("bwrap").value_or("/")).permissions() &
                                 fs::perms::set_uid) != fs::perms::none;
  return !is_setuid;
}

Command Sandbox::confined(Command command) const {
  if (isolation == Isolation::off) {
    command.writable = writable_places(*this);
    return command;
  }
  return isolation == Isolation::container ? in_container(*this, std::move(command))
                                           : in_bubblewrap(*this, std::move(command));
}

Exit Sandbox::run(Command command, const Watch& watch) const {
  Exit exit = sys::run(confined(std::move(command)), watch);
  if (isolation == Isolation::off) return exit;
  const bool in_image = isolation == Isolation::container;
  const bool refused = in_image ? exit.code == 125 && exit.err.find("rror") != std::string::npos
                                : exit.code == 1 && exit.err.starts_with("bwrap: ");
  if (!refused || exit.ending != Ending::exited || !exit.out.empty()) return exit;
  if (exit.err.starts_with("bwrap: execvp")) {
    exit.code = 127;
    return exit;
  }
  throw EnvironmentError("the sandbox could not start: " + exit.err, "Run `handoff doctor`.");
}

const std::string& bubblewrap_problem() {
  static const std::string problem = []() -> std::string {
    if (!has_namespaces()) return "bubblewrap runs only on Linux";
    if (!which("bwrap")) return "bubblewrap is not installed";
    const Exit exit = try_bubblewrap({});
    if (exit.ok()) return "";
    return "bubblewrap cannot run here (" + exit.err.substr(0, exit.err.find('\n')) + ")";
  }();
  return problem;
}

std::string bubblewrap_remedy() {
  if (!has_namespaces()) return "use a Linux machine, or a Linux container with --privileged";
  if (!which("bwrap")) return "sudo apt-get install bubblewrap";
  if (path_exists("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")) {
    return "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0";
  }
  if (path_exists("/.dockerenv") || path_exists("/run/.containerenv")) {
    return "start this container with --privileged";
  }
  return "sudo sysctl kernel.unprivileged_userns_clone=1 user.max_user_namespaces=15000";
}

bool can_overlay(const Path& folder) {
  // It depends on the folder too: overlayfs refuses one with mounts below it.
  static std::mutex mutex;
  static std::map<Path, bool> known;
  const std::scoped_lock lock(mutex);
  if (!known.contains(folder)) {
    known[folder] = is_folder(folder) &&
                    try_bubblewrap({"--overlay-src", folder, "--tmp-overlay", "/tmp"}).ok();
  }
  return known[folder];
}

bool can_layer(const Mount& mount) {
  // With an index, the kernel refuses the changes while the last mount of them is still going away.
  if (!is_folder(mount.source) ||
      read_untrusted("/sys/module/overlay/parameters/index").value_or("").starts_with('Y'))
    return false;
  for (const char* name : {"files", "work"}) fs::create_directories(mount.changes / name);
  return try_bubblewrap(mount_words({mount.kind, mount.source, "/tmp", mount.changes})).ok();
}

}  // namespace handoff::sys
