#include "judge/repository_environment.hpp"

#include <algorithm>
#include <future>

#include "core/paths.hpp"
#include "git/capture.hpp"
#include "judge/cache_folder.hpp"
#include "judge/project_runs.hpp"
#include "packages/supplier.hpp"
#include "projects/configured.hpp"
#include "runners/python.hpp"
#include "runners/runner.hpp"
#include "snapshot/dependencies.hpp"
#include "snapshot/ignored_files.hpp"
#include "snapshot/working_tree.hpp"
#include "sys/hash.hpp"
#include "sys/scratch.hpp"
#include "sys/write_guard.hpp"
#include "sys/write_limit.hpp"

namespace handoff::judge {
namespace {

using Kind = sys::Mount::Kind;

/// /tmp is private, but what the user's settings name in it has to stay in sight.
std::vector<Path> named_in_tmp(const Config& config, const sys::Environment& env) {
  std::string commands = config.tests.command + " " + config.tests.build;
  for (const auto& each : config.projects)
    commands += " " + command_line({.settings = each.settings});
  for (const auto& each : config.checks) commands += " " + each.command;
  for (const auto& each : config.services)
    commands += " " + each.setup + " " + each.start + " " + each.ready + " " + each.seed;
  Strings words = shell_words(commands);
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

/// Less those that only tell which terminal or which agent's session is asking. Any variable that
/// tests see keeps an answer from being shared with a session that has another.
sys::Environment variables_for_tests() {
  const Strings of_a_session = split(
      "TERM_SESSION_ID ITERM_SESSION_ID WT_SESSION WINDOWID TMUX_PANE ZELLIJ_PANE_ID WEZTERM_PANE "
      "KITTY_WINDOW_ID GNOME_TERMINAL_SCREEN XDG_SESSION_ID STARSHIP_SESSION_KEY ATUIN_SESSION "
      "SSH_CLIENT SSH_CONNECTION SSH_TTY GPG_TTY CLAUDE_PROJECT_DIR CLAUDE_ENV_FILE CLAUDE_PID "
      "CLAUDE_CODE_SESSION_ID CLAUDE_CODE_SSE_PORT CLAUDE_CODE_CHILD_NOTES_DIR "
      "CLAUDE_CODE_MESSAGING_SOCKET CLAUDE_CODE_MESSAGING_TOKEN CODEX_THREAD_ID GEMINI_PROJECT_DIR "
      "GEMINI_CWD GEMINI_SESSION_ID GEMINI_PLANS_DIR COPILOT_PROJECT_DIR COPILOT_HOOK_DIR "
      "CURSOR_PROJECT_DIR CURSOR_TRANSCRIPT_PATH HANDOFF_SLOTS",
      ' ');
  sys::Environment env = sys::inherited_environment();
  for (const auto& name : of_a_session) env.erase(name);
  return env;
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
  std::vector<Path> visible = named_in_tmp(environment.finder->config(), env);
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

/// What tests must not change, even if it lies in a temporary folder.
std::vector<Path> precious_paths(const TestEnvironment& environment, const sys::Environment& env) {
  std::vector<Path> paths = environment.git_folders;
  paths.push_back(sys::cache_folder());
  paths.insert(paths.end(), environment.checkouts.begin(), environment.checkouts.end());
  paths.insert(paths.end(), environment.settings.expose.begin(), environment.settings.expose.end());
  for (const auto* list :
       {&environment.views.back().dependencies, &environment.views.back().ignored}) {
    for (const auto& each : *list) paths.push_back(each.source);
  }
  for (const char* name : {"HOME", "PATH", "VIRTUAL_ENV", "PYTHONPATH", "NODE_PATH", "CARGO_HOME",
                           "RUSTUP_HOME", "GOPATH", "GOMODCACHE", "GRADLE_USER_HOME"}) {
    for (const auto& path : split(sys::variable(name, env), ':')) paths.emplace_back(path);
  }
  return paths;
}

/// A linked worktree is usually fresh, so it borrows what it lacks from the main one, at whose path
/// the judged tree appears too: that is where an editable install points.
std::vector<snapshot::View> views_of(const git::Repository& repository, const git::Worktree& first,
                                     const Strings& own_unversioned, const Strings& keep,
                                     const Strings& worktrees) {
  const auto view_of = [&](const git::Repository& checkout, const Strings& unversioned) {
    snapshot::View view{checkout.root(),
                        snapshot::dependencies_among(unversioned, checkout.root(), keep)};
    view.ignored = snapshot::ignored_files(checkout, unversioned, view.dependencies, worktrees);
    return view;
  };
  snapshot::View own = view_of(repository, own_unversioned);
  if (!first.has_files || first.path == repository.root()) return {own};
  const sys::ScratchFolder scratch;
  const git::Repository main(first.path, scratch.path());
  snapshot::View borrowed = view_of(main, main.unversioned());
  const auto is_lacking = [&](const auto& each) { return !sys::path_exists(own.path / each.path); };
  std::ranges::copy_if(borrowed.dependencies, std::back_inserter(own.dependencies), is_lacking);
  std::ranges::copy_if(std::exchange(borrowed.ignored, {}), std::back_inserter(own.ignored),
                       is_lacking);
  return {borrowed, own};
}

/// With the sandbox turned off, a link from node_modules to a workspace package leads to the user's
/// files.
void refuse_links_into_checkouts(const TestEnvironment& environment) {
  for (const auto& dependency : environment.views.back().dependencies) {
    if (file_name_of(dependency.path) != "node_modules") continue;
    std::error_code ignored;
    for (fs::recursive_directory_iterator entry(dependency.source, ignored), end; entry != end;
         entry.increment(ignored)) {
      if (!entry->path().filename().string().starts_with('@')) entry.disable_recursion_pending();
      const std::string target = entry->is_symlink() ? fs::canonical(*entry, ignored).string() : "";
      if (any_covers(environment.checkouts, target) && !contains(target, "/node_modules/")) {
        throw EnvironmentError("project code would load from outside the judged tree: " +
                                   entry->path().string() + " leads to " + target,
                               "Workspaces cannot be judged with --sandbox off.");
      }
    }
  }
}

/// Whether a build may find the output of another tree, and go by times to tell if it is current.
bool may_trust_times(const TestEnvironment& environment, const Setup& setup) {
  return std::ranges::any_of(setup.projects, [&](const Project& project) {
    const TestSettings& settings = project.settings;
    const bool writes_last = environment.sandbox.isolation == sys::Isolation::off &&
                             (!settings.keep.empty() || !settings.build.empty());
    return runners::runner_of(settings).compiles || settings.incremental || writes_last;
  });
}

/// The projects and checks of the base and of its changes together.
Setup all_that_may_run(const projects::Finder& finder, const std::vector<TreeId>& changes) {
  Setup all = finder.setup_of(finder.base());
  for (const auto& tree : changes) {
    const Setup setup = finder.setup_of(tree);
    const auto is_new = [&](const Project& each) { return all.find(each.id) == nullptr; };
    std::ranges::copy_if(setup.projects, std::back_inserter(all.projects), is_new);
    std::ranges::copy_if(setup.checks, std::back_inserter(all.checks), is_new);
  }
  projects::require_known_names(all, finder, changes);
  if (all.projects.empty()) {
    throw UsageError("cannot tell which test runner this project uses",
                     "Say how its tests are run, in handoff.toml under [tests]: command = \"make "
                     "test\", or runner = \"pytest\" (or " +
                         join(std::span(runner_names()).subspan(1), ", ") + ").");
  }
  return all;
}

/// A tree that is judged by itself is no base to trust: it may be anybody's branch.
TreeId trusted_for_packages(const git::Repository& repository, const git::Worktree& main,
                            const TreeId& tree, const std::vector<TreeId>& changes) {
  const bool is_a_base = !changes.empty() && changes != std::vector{tree};
  return is_a_base || main.head.empty() ? tree : repository.store().tree_of(main.head);
}

/// One sandbox serves all projects.
TestSettings shared_settings(const Config& config, const Setup& setup) {
  TestSettings shared = setup.projects.front().settings;
  const auto add = [&](const TestSettings& each) {
    for (const auto list : {&TestSettings::keep, &TestSettings::expose, &TestSettings::protect}) {
      append(shared.*list, each.*list);
      shared.*list = distinct(shared.*list);
    }
    shared.network = shared.network || each.network;
    shared.incremental = shared.incremental || each.incremental;
  };
  add(config.tests);
  for (const auto& each : config.projects) add(each.settings);
  // Otherwise each project keeps to its own.
  const bool is_alone = setup.projects.size() == 1 && setup.checks.empty();
  if (!is_alone) shared.suite.clear();
  if (is_alone && shared.suite.empty()) shared.suite = config.tests.suite;
  return shared;
}

}  // namespace

std::string command_for_all(const TestEnvironment& environment, const TreeId& tree) {
  const Setup setup = environment.setup_of(tree);
  if (setup.projects.size() == 1 && setup.projects[0].root == "." && setup.checks.empty())
    return environment.settings.command;
  Strings commands;
  for (const auto* list : {&setup.projects, &setup.checks}) {
    for (const auto& each : *list) commands.push_back(command_line(each));
  }
  return join(commands, "; ");
}

sys::Environment variables_in_checkout(const TestEnvironment& environment, const Project& project) {
  return variables_of(project, environment.sandbox.env, environment.views.back().path,
                      environment.supplier->users_own());
}

std::string activation_of(const TestEnvironment& environment, const Project& project) {
  const std::string chosen =
      sys::variable("VIRTUAL_ENV", variables_in_checkout(environment, project));
  if (chosen == sys::variable("VIRTUAL_ENV") || !runners::is_python(project.settings)) return "";
  return ". " + shell_quote(chosen + "/bin/activate") + " && ";
}

TestEnvironment repository_environment(const git::Repository& repository, const Config& config,
                                       const TreeId& tree, const Options& options,
                                       const std::vector<TreeId>& changes) {
  // Trying the sandbox is mostly waiting.
  auto sandboxed = std::async(std::launch::async, [&] { return options.sandbox && has_sandbox(); });
  const auto finder = std::make_shared<const projects::Finder>(repository.store(), config, tree);
  const Setup setup = all_that_may_run(*finder, changes);
  TestEnvironment environment{
      .store = repository.store(),
      .settings = shared_settings(config, setup),
      .finder = finder,
      .services = config.services,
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
  environment.views = views_of(repository, worktrees.at(0), environment.unversioned,
                               environment.settings.keep, environment.checkouts);

  std::erase_if(environment.unversioned, [](const std::string& path) {
    return has(git::debris_patterns(), file_name_of(path) + "/");
  });

  sys::Environment env = variables_for_tests();
  for (const auto& dependency : environment.views.back().dependencies) {
    std::erase(environment.unversioned, dependency.path);
    const bool is_default = has(Strings{".venv", "venv", "env"}, dependency.path) &&
                            snapshot::is_virtualenv(dependency.source);
    if (is_default && !env.contains("VIRTUAL_ENV")) {
      env["VIRTUAL_ENV"] = dependency.source;
      sys::prepend_path(env, "PATH", dependency.source / "bin");
    }
  }
  for (const auto& each : environment.views.back().ignored)
    std::erase(environment.unversioned, each.path);
  sys::override_with(env, config.tests.env);
  environment.settings.command =
      runners::with_installed_python(environment.settings.command, env, false);

  if (sandboxed.get()) {
    environment.sandbox = host_sandbox(environment, env);
  } else if (options.sandbox) {
    environment.sandbox = sys::guarded_sandbox(env, precious_paths(environment, env));
    environment.notes.push_back(
        std::string("Tests ran without a sandbox, on copies of your files") +
        (sys::can_limit_writes() ? ", and could not write to the originals" : "") +
        ". `handoff doctor` says more.");
  } else {
    environment.sandbox = {.env = env};
    refuse_links_into_checkouts(environment);
  }
  environment.originals = {repository, tree, !may_trust_times(environment, setup)};
  environment.jobs = jobs_for(options, setup, environment.sandbox);
  // Trees would meet at their servers' ports.
  if (!environment.services.empty() && !environment.sandbox.has_private_network())
    environment.jobs = 1;
  environment.supplier = std::make_shared<const packages::Supplier>(
      packages::Supplier::Machine{
          environment.store, environment.views.back(), environment.checkouts,
          trusted_for_packages(repository, worktrees.at(0), tree, changes), environment.sandbox},
      finder);

  // Build output is reused only by the same commands, with the same variables, at the same path.
  Strings identity{repository.root(), std::string(to_string(environment.sandbox.isolation)),
                   environment.conversions, environment.settings.incremental ? "incremental" : ""};
  if (sys::is_guarded(environment.sandbox)) identity.emplace_back("guarded");
  for (const auto& project : setup.projects)
    identity.insert(identity.end(), {project.settings.runner, command_line(project)});
  const Path pools = sys::cache_folder() / "snapshots";
  sweep_old_snapshots(pools);
  environment.pool = options.cache ? pools / sys::short_hash(shell_join(identity))
                                   : repository.store().scratch() / "snapshots";
  return environment;
}

}  // namespace handoff::judge
