#include "judge/repository_site.hpp"

#include <algorithm>
#include <future>

#include "core/paths.hpp"
#include "git/capture.hpp"
#include "judge/cache_folder.hpp"
#include "judge/dependencies.hpp"
#include "runners/python.hpp"
#include "sys/hash.hpp"
#include "sys/scratch.hpp"

namespace handoff::judge {
namespace {

using Kind = sys::Mount::Kind;

/// Never part of anybody's work, even where nothing ignores it.
bool is_installed(const Dependency& dependency) {
  return has(Strings{".venv", "node_modules"}, file_name_of(dependency.path)) ||
         is_virtualenv(dependency.source);
}

std::vector<Dependency> dependencies_among(const Strings& unversioned, const Path& root,
                                           const Strings& keep) {
  // The last three are made by an install or a build, and are often ignored.
  Strings patterns{"**/.venv",      "**/node_modules", "**/.env",
                   "**/*.egg-info", "**/_version.py",  "Cargo.lock"};
  append(patterns, keep);
  for (auto& pattern : patterns) pattern = lower_case(pattern);
  std::vector<Dependency> found;
  for (const auto& path : unversioned) {
    if (any_covers(patterns, lower_case(path)) || is_virtualenv(root / path))
      found.push_back({root / path, path});
  }
  // What lies inside an ignored folder is not listed by itself.
  for (const auto& path : keep) {
    const bool listed =
        std::ranges::any_of(found, [&](const auto& each) { return is_within(path, each.path); });
    if (!listed && any_covers(unversioned, path) && sys::path_exists(root / path)) {
      found.push_back({root / path, path});
    }
  }
  return found;
}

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

/// Tests can then be pointed at them, whether or not the project is installed. A loose module there
/// could hide one of Python's own, and an extension would not have been built.
bool packages_lie_in_src(const git::Store& store, const std::string& tree) {
  const Strings files = git::paths_of(*store.listing(tree));
  const auto is_loose = [](const auto& file) {
    return parent_of(file) == "src" && file.ends_with(".py");
  };
  const auto is_package = [](const auto& file) { return covers("src/*/__init__.py", file); };
  const auto is_compiled = [](const std::string& file) {
    return has(Strings{".c", ".cc", ".cpp", ".pyx", ".rs"}, Path(file).extension().string());
  };
  return std::ranges::none_of(files, is_compiled) &&
         (has(files, "pyproject.toml") || has(files, "setup.py")) &&
         std::ranges::any_of(files, is_package) && std::ranges::none_of(files, is_loose);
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

sys::Sandbox host_sandbox(const Site& site, const sys::Environment& env) {
  sys::Sandbox sandbox{.isolation = sys::Isolation::bubblewrap,
                       .mounts = {{Kind::read_only, "/", "/"}, {Kind::empty, {}, "/tmp"}},
                       .env = env,
                       .network = site.settings.network};
  if (sys::is_folder("/var/tmp")) sandbox.mounts.push_back({Kind::empty, {}, "/var/tmp"});
  std::vector<Path> visible = named_in_tmp(site.settings, env);
  const Path home = sys::variable("HOME");
  if (home.has_relative_path() && sys::is_folder(home)) {
    visible.push_back(home);
    // Where the home folder can only be read, tools still expect to write their caches.
    if (!sys::can_overlay(home))
      add_writable_cache(sandbox, env.contains("XDG_CACHE_HOME") ? Path(env.at("XDG_CACHE_HOME"))
                                                                 : home / ".cache");
  }
  for (const auto& path : exposed_paths(site.settings)) visible.push_back(path);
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
std::vector<View> views_of(const git::Repository& repository, const git::Worktree& first,
                           const Strings& unversioned, const Strings& keep) {
  View own{repository.root(), dependencies_among(unversioned, repository.root(), keep)};
  if (!first.has_files || first.path == repository.root()) return {own};
  const sys::ScratchFolder scratch;
  const git::Repository main(first.path, scratch.path());
  const View borrowed{main.root(), find_dependencies(main, keep)};
  for (const auto& dependency : borrowed.dependencies) {
    if (!sys::path_exists(own.path / dependency.path)) own.dependencies.push_back(dependency);
  }
  return {borrowed, own};
}

/// Without a sandbox, a link from node_modules to a workspace package leads to the user's files.
void refuse_links_into_checkouts(const Site& site) {
  for (const auto& dependency : site.views.back().dependencies) {
    if (file_name_of(dependency.path) != "node_modules") continue;
    std::error_code ignored;
    for (fs::recursive_directory_iterator entry(dependency.source, ignored), end; entry != end;
         entry.increment(ignored)) {
      if (!entry->path().filename().string().starts_with('@')) entry.disable_recursion_pending();
      const std::string target = entry->is_symlink() ? fs::canonical(*entry, ignored).string() : "";
      if (any_covers(site.checkouts, target) && !contains(target, "/node_modules/")) {
        throw EnvironmentError(
            "project code would load from outside the judged tree: " + entry->path().string() +
                " leads to " + target,
            "Workspaces need the sandbox; `handoff doctor` tells how to get it.");
      }
    }
  }
}

}  // namespace

std::vector<Dependency> find_dependencies(const git::Repository& repository, const Strings& keep) {
  return dependencies_among(repository.unversioned(), repository.root(), keep);
}

std::string working_tree(const git::Repository& repository, const Strings& keep) {
  return repository.capture_working_tree([&] {
    Strings left_out;
    for (const auto& dependency : find_dependencies(repository, keep)) {
      if (is_installed(dependency)) left_out.push_back(dependency.path);
    }
    return left_out;
  });
}

std::string activation_of(const Site& site) {
  const std::string chosen = sys::variable("VIRTUAL_ENV", site.sandbox.env);
  if (chosen == sys::variable("VIRTUAL_ENV") || !site.settings.is_python()) return "";
  return ". " + shell_quote(chosen + "/bin/activate") + " && ";
}

Site repository_site(const git::Repository& repository, const Config& config,
                     const std::string& tree, const Options& options) {
  // Trying the sandbox is mostly waiting.
  auto sandboxed = std::async(std::launch::async, [&] { return options.sandbox && has_sandbox(); });
  Site site{.store = repository.store(),
            .settings = complete_settings(config, repository.store(), tree),
            .git_folders = repository.git_folders(),
            .unversioned = repository.unversioned(),
            .objects = repository.objects(),
            .head = repository.store().find_commit("HEAD").value_or(""),
            .tags = repository.store().output(
                {"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"}),
            .conversions = repository.conversions()};
  const std::vector<git::Worktree> worktrees = repository.worktrees();
  for (const auto& worktree : worktrees) {
    if (worktree.has_files) site.checkouts.push_back(worktree.path);
  }
  site.views = views_of(repository, worktrees.at(0), site.unversioned, site.settings.keep);

  std::erase_if(site.unversioned, [](const std::string& path) {
    return has(git::debris_patterns(), file_name_of(path) + "/");
  });

  sys::Environment env = sys::inherited_environment();
  for (const auto& dependency : site.views.back().dependencies) {
    std::erase(site.unversioned, dependency.path);
    const bool is_default =
        has(Strings{".venv", "venv", "env"}, dependency.path) && is_virtualenv(dependency.source);
    if (is_default && !env.contains("VIRTUAL_ENV")) {
      env["VIRTUAL_ENV"] = dependency.source;
      sys::prepend_path(env, "PATH", dependency.source / "bin");
    }
  }
  if (config.tests.runner.empty() && site.settings.is_python() &&
      packages_lie_in_src(site.store, tree)) {
    sys::Environment with_src{{"PYTHONPATH", sys::variable("PYTHONPATH")}};
    sys::prepend_path(with_src, "PYTHONPATH", "src");
    site.settings.env.merge(with_src);
  }
  sys::override_with(env, site.settings.env);
  site.settings.command = runners::with_installed_python(site.settings.command, env, false);

  if (sandboxed.get()) {
    site.sandbox = host_sandbox(site, env);
  } else {
    site.sandbox = {.env = env};
    if (options.sandbox)
      site.notes.push_back("Tests ran without a sandbox: " + sys::bubblewrap_problem() + ".");
    refuse_links_into_checkouts(site);
  }
  site.jobs = jobs_for(options, site.settings, site.sandbox);

  // Build output is reused only by the same commands, with the same variables, at the same path.
  Strings identity{repository.root(),
                   site.settings.runner,
                   site.settings.command,
                   site.settings.build,
                   std::string(to_string(site.sandbox.isolation)),
                   site.conversions,
                   site.settings.incremental ? "incremental" : ""};
  for (const auto& [name, value] : site.settings.env)
    identity.insert(identity.end(), {name, value});
  const Path pools = sys::cache_folder() / "snapshots";
  sweep_old_snapshots(pools);
  site.pool = options.cache ? pools / sys::short_hash(shell_join(identity))
                            : repository.store().scratch() / "snapshots";
  return site;
}

}  // namespace handoff::judge
