#include "sys/strict_sandbox.hpp"

#include <algorithm>
#include <sstream>

namespace handoff::sys {
namespace {

using Kind = Mount::Kind;

bool shows(const Sandbox& sandbox, const Path& path) {
  const auto topmost =
      std::find_if(sandbox.mounts.rbegin(), sandbox.mounts.rend(),
                   [&](const Mount& mount) { return is_inside(path, mount.target); });
  return topmost != sandbox.mounts.rend() && topmost->kind != Kind::empty;
}

/// Lays an empty folder over `secret`, but under whatever was revealed inside it.
void cover(Sandbox& sandbox, const Path& secret) {
  if (!shows(sandbox, secret)) return;
  const auto inner =
      std::stable_partition(sandbox.mounts.begin(), sandbox.mounts.end(), [&](const Mount& mount) {
        return mount.target == secret || !is_inside(mount.target, secret);
      });
  sandbox.mounts.insert(inner, {Kind::empty, {}, secret});
}

/// Not all of /etc: it holds keys, passwords and the addresses of private mirrors.
bool is_needed_from_etc(const std::string& name) {
  static const std::vector<std::string> beginnings{
      "alternatives", "ld.so.",    "passwd",   "group",      "hosts",          "nsswitch.conf",
      "resolv.conf",  "localtime", "timezone", "os-release", "debian_version", "mime.types",
      "protocols",    "services",  "fonts",    "java",       "maven",          "python"};
  return !name.ends_with('-') &&
         std::ranges::any_of(beginnings, [&](const auto& each) { return name.starts_with(each); });
}

}  // namespace

void reveal(Sandbox& sandbox, const Path& path) {
  if (sandbox.isolation == Isolation::off || !(is_file(path) || is_folder(path))) return;
  Path walked;
  for (const auto& part : path) {
    walked = (walked / part).lexically_normal();
    if (sandbox.isolation == Isolation::container || !fs::is_symlink(walked)) continue;
    const Path target = fs::read_symlink(walked);
    if (!shows(sandbox, walked)) sandbox.mounts.push_back({Kind::link, target, walked});
    const Path next = walked.parent_path() / target;
    if (walked == path.lexically_normal()) return reveal(sandbox, next);
    return reveal(sandbox, next / path.lexically_normal().lexically_relative(walked));
  }
  if (!walked.has_relative_path() || shows(sandbox, walked)) return;
  // Whatever was shown inside it is shown by this mount too, and would be in its way.
  std::erase_if(sandbox.mounts, [&](const Mount& mount) {
    return (mount.kind == Kind::link || mount.source == mount.target) &&
           is_inside(mount.target, walked);
  });
  const auto inner = std::ranges::find_if(sandbox.mounts, [&](const Mount& mount) {
    return mount.target != walked && is_inside(mount.target, walked);
  });
  sandbox.mounts.insert(inner, {Kind::read_only, walked, walked});
  for (const auto& secret : sandbox.hidden) {
    if (is_inside(secret, walked)) cover(sandbox, secret);
  }
}

void hide(Sandbox& sandbox, const Path& path) {
  if (!is_folder(path)) return;
  cover(sandbox, sandbox.hidden.emplace_back(fs::canonical(path)));
}

void add_shown_folders_to_path(Sandbox& sandbox, const Environment& env) {
  std::string& search = sandbox.env["PATH"];
  std::istringstream folders(variable("PATH", env));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const bool holds_a_mount = std::ranges::any_of(sandbox.mounts, [&](const Mount& mount) {
      return mount.kind != Kind::empty && mount.target.parent_path() == folder;
    });
    const bool listed = (":" + search + ":").find(":" + folder + ":") != std::string::npos;
    if (!listed && folder.starts_with('/') && (holds_a_mount || shows(sandbox, folder))) {
      search += (search.empty() ? "" : ":") + folder;
    }
  }
}

Sandbox strict_sandbox(const std::vector<Path>& visible, const Environment& env) {
  Sandbox sandbox{.isolation = Isolation::bubblewrap,
                  .mounts = {{Kind::empty, {}, "/tmp"}, {Kind::empty, {}, "/tmp/home"}},
                  .env = {{"HOME", "/tmp/home"}, {"TMPDIR", "/tmp"}, {"LANG", "C.UTF-8"}}};
  for (const char* folder : {"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/ssl/certs",
                             "/etc/ssl/openssl.cnf"}) {
    reveal(sandbox, folder);
  }
  for (const auto& entry : fs::directory_iterator("/etc")) {
    if (is_needed_from_etc(entry.path().filename())) reveal(sandbox, entry.path());
  }
  for (const auto& path : visible) reveal(sandbox, path);
  add_shown_folders_to_path(sandbox, env);
  add_shown_folders_to_path(sandbox, {{"PATH", "/usr/local/bin:/usr/bin:/bin"}});
  return sandbox;
}

}  // namespace handoff::sys
