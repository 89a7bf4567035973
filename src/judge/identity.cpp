#include "judge/identity.hpp"

#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "sys/hash.hpp"
#include "sys/platform.hpp"
#include "sys/stamp.hpp"
#include "sys/write_guard.hpp"

namespace handoff::judge {
namespace {

std::string hash_of_variables(const sys::Environment& variables) {
  // A shell's own, and a benchmark's padding.
  const Strings meaningless{"_", "PWD", "OLDPWD", "SHLVL",
                            "HYPERFINE_RANDOMIZED_ENVIRONMENT_OFFSET"};
  Strings parts;
  for (const auto& [name, value] : variables) {
    if (!has(meaningless, name)) parts.push_back(name + "=" + value);
  }
  return hash_of(parts);
}

}  // namespace

std::string hash_of(const Strings& parts) { return sys::sha256(git::null_terminated(parts)); }

std::string identity_of(const TestEnvironment& environment) {
  const sys::Sandbox& sandbox = environment.sandbox;
  sys::Environment variables = sandbox.env;
  std::set<std::string> lent;
  for (const auto& view : std::views::reverse(environment.views)) {
    for (auto& [name, value] : variables)
      value = replace_all(value, view.path.string() + "/", "<tree>/");
    for (const auto* list : {&view.dependencies, &view.ignored}) {
      for (const auto& [source, path] : *list) lent.insert(source.string() + '\0' + path);
    }
  }
  // The program itself, since it holds the plugins.
  struct stat program{};
  stat(sys::own_program().c_str(), &program);
  Strings parts{HANDOFF_VERSION,
                std::to_string(sys::stamp_of(program)),
                std::to_string(getuid()),
                environment.views.front().path,
                environment.settings.incremental ? "incremental" : "",
                environment.services.empty() ? "" : "services",
                sandbox.network ? "network" : "",
                std::string(to_string(sandbox.isolation)),
                sys::is_guarded(sandbox) ? "guarded" + hash_of(environment.settings.expose) : "",
                sys::writable_places(sandbox) ? "limited" : "",
                sandbox.image,
                environment.conversions,
                environment.originals.identity(),
                hash_of_variables(variables),
                hash_of({lent.begin(), lent.end()})};
  for (const auto& mount : sandbox.mounts) {
    // Which entries of /tmp a guarded sandbox can write changes all the time.
    if (mount.kind != sys::Mount::Kind::empty && !sys::is_guarded(sandbox))
      parts.insert(parts.end(), {mount.source, mount.target});
  }
  return hash_of(parts);
}

std::string identity_of(const Project& project) {
  const TestSettings& settings = project.settings;
  return hash_of(
      {project.id, project.root, settings.runner, command_line(project), hash_of(settings.suite),
       hash_of(settings.reports), std::to_string(settings.timeout.count()),
       std::to_string(settings.process_timeout.count()), hash_of_variables(project.variables),
       hash_of_variables(settings.env), hash_of(project.needs), hash_of(project.left_out),
       hash_of(project.outputs), project.obstacle, project.is_optional ? "optional" : ""});
}

std::string identity_of(const Setup& setup) {
  Strings parts;
  for (const auto* list : {&setup.projects, &setup.checks}) {
    for (const auto& each : *list) parts.push_back(identity_of(each));
  }
  return hash_of(parts);
}

std::string identity_of(const std::vector<packages::Installed>& installed) {
  Strings parts;
  for (const auto& each : installed) {
    parts.insert(parts.end(), {each.root, hash_of_variables(each.env), hash_of(each.sources),
                               hash_of(each.members), each.worktree});
    for (const auto& [source, path] : each.folders) parts.insert(parts.end(), {source, path});
  }
  return hash_of(parts);
}

std::string identity_of(const snapshot::GitHistory& history) {
  return hash_of({history.head, history.refs, history.remotes});
}

}  // namespace handoff::judge
