#include "judge/repository_environment.hpp"

#include <algorithm>
#include <future>

#include "core/paths.hpp"
#include "git/capture.hpp"
#include "judge/cache_folder.hpp"
#include "projects/detection.hpp"
#include "runners/python.hpp"
#include "runners/runner.hpp"
#include "snapshot/dependencies.hpp"
#include "snapshot/working_tree.hpp"
#include "sys/hash.hpp"
#include "sys/scratch.hpp"

namespace handoff::judge {
namespace {

using Kind = sys::Mount::Kind;

/// /tmp is private, but what the user's settings name in it has to stay in sight.
std::vector<Path> named_in_tmp(const TestSettings& settings, const sys::Environment& env) {
  Strings words = shell_words(settings.command + " " + settings.build);
  for (const auto& [name, value] : env) {
    if (!has(Strings{"TMPDIR", "PWD", "OLDPWD", "HANDOFF_CACHE_DIR", "_"}, name))
      append(words, split(value, ':'));
  }
  std::vector<Path> found;
  for (const auto& word : distinct(words)) {
    const std::size_t at = word.find("/tmp/");
    if (at == std::string::npos ||
        (at > 0 && word[at - 1] != '=' && !word.starts_with("/var/tmp/")))
      continue;
    Path path = Path(word.starts_with("/var/tmp/") ? word : word.substr(at)).lexically_normal();
    // A program needs the whole of its installation.
    if (path.parent_path().filename() == "bin") path = path.parent_path();
    if (path.filename() == "bin" && path.parent_path() != "/tmp") path = path.parent_path();
    if (sys::is_folder(path) || sys::is_file(path)) found.push_back(path);
  }
  return found;
}

/// The first trial is needed anyway, and if it works it answers the second.
bool has_sandbox() {
  return sys::can_overlay(sys::variable("HOME")) || sys::bubblewrap_problem().empty();
}

void add_writable_cache(sys::Sandbox& sandbox, const Path& real) {
  const Path cache = sandbox.env["XDG_CACHE_HOME"] = "/tmp/.cache";
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(real, absent))
    sandbox.mounts.push_back({Kind::link, entry, cache / entry.path().filename()});
}

sys::Sandbox host_sandbox(const TestEnvironment& environment, const sys::Environment& env) {
  sys::Sandbox sandbox{.isolation = sys::Isolation::bubblewrap,
                       .mounts = {{Kind::read_only, "/", "/"}, {Kind::empty, {}, "/tmp"}},
                       .env = env,
                       .network = environment.settings.network};
  if (sys::is_folder("/var/tmp")) sandbox.mounts.push_back({Kind::empty, {}, "/var/tmp"});
  std::vector<Path> visible = named_in_tmp(environment.settings, env);
  const Path home = sys::variable("HOME");
  if (home.has_relative_path() && sys::is_folder(home)) {
    visible.push_back(home);
    // Where the home folder can only be read, tools still expect to write their caches.
    if (!sys::can_overlay(home))
      add_writable_cache(sandbox, env.contains("XDG_CACHE_HOME") ? Path(env.at("XDG_CACHE_HOME"))
                                                                 : home / ".cache");
  }
  for (const auto& path : exposed_paths(environment.settings)) visible.push_back(path);
  std::ranges::sort(visible);
  Path outer;
  for (const auto& path : visible) {
    if (!outer.empty() && sys::is_inside(path, outer)) continue;
    outer = path;
    sandbox.share(path, fs::canonical(path), Kind::disposable);
  }
  sandbox.env["TMPDIR"] = "/tmp";
  return sandbox;
}

/// A linked worktree is usually fresh, so it borrows what it lacks from the main one, at whose path
/// the judged tree appears too: that is where an editable install points.
std::vector<snapshot::View> views_of(const git::Repository& repository, const git::Worktree& first,
                                     const Strings& unversioned, const Strings& keep) {
  snapshot::View own{repository.root(),
                     snapshot::dependencies_among(unversioned, repository.root(), keep)};
  if (!first.has_files || first.path == repository.root()) return {own};
  const sys::ScratchFolder scratch;
  const git::Repository main(first.path, scratch.path());
  const snapshot::View borrowed{main.root(), snapshot::find_dependencies(main, keep)};
  for (const auto& dependency : borrowed.dependencies) {
    if (!sys::path_exists(own.path / dependency.path)) own.dependencies.push_back(dependency);
  }
  return {borrowed, own};
}

/// Without a sandbox, a link from node_modules to a workspace package leads to the user's files.
void refuse_links_into_checkouts(const TestEnvironment& environment) {
  for (const auto& dependency : environment.views.back().dependencies) {
    if (file_name_of(dependency.path) != "node_modules") continue;
    std::error_code ignored;
    for (fs::recursive_directory_iterator entry(dependency.source, ignored), end; entry != end;
         entry.increment(ignored)) {
      if (!entry->path().filename().string().starts_with('@')) entry.disable_recursion_pending();
      const std::string target = entry->is_symlink() ? fs::canonical(*entry, ignored).string() : "";
      if (any_covers(environment.checkouts, target) && !contains(target, "/node_modules/")) {
        throw EnvironmentError(
            "project code would load from outside the judged tree: " + entry->path().string() +
                " leads to " + target,
            "Workspaces need the sandbox; `handoff doctor` tells how to get it.");
      }
    }
  }
}

/// Whether a build may find the output of another tree, and go by times to tell if it is current.
bool may_trust_times(const TestEnvironment& environment) {
  const TestSettings& settings = environment.settings;
  const bool writes_last = environment.sandbox.isolation == sys::Isolation::off &&
                           (!settings.keep.empty() || !settings.build.empty());
  return runners::runner_of(settings).compiles || settings.incremental || writes_last;
}

}  // namespace

std::string activation_of(const TestEnvironment& environment) {
  const std::string chosen = sys::variable("VIRTUAL_ENV", environment.sandbox.env);
  if (chosen == sys::variable("VIRTUAL_ENV") || !runners::is_python(environment.settings))
    return "";
  return ". " + shell_quote(chosen + "/bin/activate") + " && ";
}

TestEnvironment repository_environment(const git::Repository& repository, const Config& config,
                                       const TreeId& tree, const Options& options) {
  // Trying the sandbox is mostly waiting.
  auto sandboxed = std::async(std::launch::async, [&] { return options.sandbox && has_sandbox(); });
  TestEnvironment environment{
      .store = repository.store(),
      .settings = projects::settings_for_changes(config, repository.store(), tree, {}),
      .git_folders = repository.git_folders(),
      .unversioned = repository.unversioned(),
      .history = {.objects = repository.objects(),
                  .shallow = repository.git_folders().front() / "shallow",
                  .head = repository.store().find_commit("HEAD").value_or(CommitId()),
                  .refs = repository.store().output({"for-each-ref",
                                                     "--format=%(objectname) %(refname)",
                                                     "refs/remotes", "refs/tags"}),
                  .remotes = repository.remotes()},
      .conversions = repository.conversions()};
  const std::vector<git::Worktree> worktrees = repository.worktrees();
  for (const auto& worktree : worktrees) {
    if (worktree.has_files) environment.checkouts.push_back(worktree.path);
  }
  environment.views =
      views_of(repository, worktrees.at(0), environment.unversioned, environment.settings.keep);

  std::erase_if(environment.unversioned, [](const std::string& path) {
    return has(git::debris_patterns(), file_name_of(path) + "/");
  });

  sys::Environment env = sys::inherited_environment();
  for (const auto& dependency : environment.views.back().dependencies) {
    std::erase(environment.unversioned, dependency.path);
    const bool is_default = has(Strings{".venv", "venv", "env"}, dependency.path) &&
                            snapshot::is_virtualenv(dependency.source);
    if (is_default && !env.contains("VIRTUAL_ENV")) {
      env["VIRTUAL_ENV"] = dependency.source;
      sys::prepend_path(env, "PATH", dependency.source / "bin");
    }
  }
  sys::override_with(env, environment.settings.env);
  environment.settings.command =
      runners::with_installed_python(environment.settings.command, env, false);

  if (sandboxed.get()) {
    environment.sandbox = host_sandbox(environment, env);
  } else {
    environment.sandbox = {.env = env};
    if (options.sandbox)
      environment.notes.push_back("Tests ran without a sandbox: " + sys::bubblewrap_problem() +
                                  ".");
    refuse_links_into_checkouts(environment);
  }
  environment.originals = {repository, tree, !may_trust_times(environment)};
  environment.jobs = jobs_for(options, environment.settings, environment.sandbox);

  // Build output is reused only by the same commands, with the same variables, at the same path.
  Strings identity{repository.root(),
                   environment.settings.runner,
                   environment.settings.command,
                   environment.settings.build,
                   std::string(to_string(environment.sandbox.isolation)),
                   environment.conversions,
                   environment.settings.incremental ? "incremental" : ""};
  for (const auto& [name, value] : environment.settings.env)
    identity.insert(identity.end(), {name, value});
  const Path pools = sys::cache_folder() / "snapshots";
  sweep_old_snapshots(pools);
  environment.pool = options.cache ? pools / sys::short_hash(shell_join(identity))
                                   : repository.store().scratch() / "snapshots";
  return environment;
}

}  // namespace handoff::judge
