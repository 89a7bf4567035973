#include "packages/download.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "runners/runner.hpp"
#include "snapshot/private_home.hpp"
#include "sys/write_guard.hpp"

namespace handoff::packages {
namespace {

/// Each of these can name a program for a package manager to run.
bool can_name_a_program(const std::string& path) {
  static const Strings patterns{"**/.npmrc",        "**/.yarnrc*",    "**/.yarn/releases",
                                "**/.yarn/plugins", "**/.pnpmfile.*", "**/bunfig.toml",
                                "**/.cargo",        "**/uv.toml",     "**/rust-toolchain*",
                                "**/.corepack.env"};
  return any_covers(patterns, path) || has(runners::version_manager_files(), file_name_of(path));
}

}  // namespace

Workplace::Workplace(const git::Store& store, const TreeId& tree, const TreeId& base,
                     const Order& order, sys::Sandbox sandbox)
    : order_(&order), sandbox_(std::move(sandbox)) {
  std::vector<git::Entry> trusted = store.changes(tree, base);
  std::erase_if(trusted, [](const git::Entry& each) { return !can_name_a_program(each.path); });
  const git::TemporaryIndex index(store);
  store.check_out(store.edit(tree, trusted), files(), index.path());
  sandbox_.share(order.folder, order.folder);
  // A package manager's own cache may be read-only here, or lost with the sandbox.
  const Path cache = order.folder / "cache";
  fs::create_directories(cache);
  if (sys::is_guarded(sandbox_)) {
    // What is installed here may link to the packages in the user's home, which outlasts this one.
    if (const Path own = Path(sys::variable("HOME")) / ".local"; sys::is_folder(own / "lib"))
      sandbox_.env.try_emplace("PYTHONUSERBASE", own);
    const Path& home = home_.emplace().path();
    snapshot::give_private_home(sandbox_.share(home, home), sandbox_);
  }
  if (can_be_offline() || home_) {
    sys::override_with(sandbox_.env, {{"npm_config_cache", cache / "npm"},
                                      {"npm_config_store_dir", cache / "pnpm"},
                                      {"pnpm_config_store_dir", cache / "pnpm"},
                                      {"YARN_CACHE_FOLDER", cache / "yarn"},
                                      {"YARN_GLOBAL_FOLDER", cache / "berry"},
                                      {"BUN_INSTALL_CACHE_DIR", cache / "bun"},
                                      {"UV_CACHE_DIR", cache / "uv"},
                                      {"GOCACHE", cache / "go-build"},
                                      {"PIP_CACHE_DIR", cache / "pip"}});
  }
}

sys::Exit Workplace::run(const std::string& script, const sys::Environment& env,
                         bool network) const {
  sys::Sandbox sandbox = sandbox_;
  sandbox.network = network;
  sys::Command command{.argv = {"/bin/sh", "-c", script}, .folder = root(), .env = sandbox.env};
  sys::override_with(command.env, env);
  command.env["PWD"] = root();
  return sandbox.run(command, {.timeout = std::chrono::minutes(30)});
}

sys::Exit Workplace::offline(const std::string& script, const sys::Environment& env) const {
  return run(script, env, false);
}

sys::Exit Workplace::try_online(const std::string& script, const sys::Environment& env) const {
  return run(script, env, true);
}

void Workplace::online(const std::string& script, const sys::Environment& env) const {
  const sys::Exit exit = try_online(script, env);
  if (exit.ok()) return;
  throw EnvironmentError("a tree needs other packages than are installed, by " +
                             head(join(order_->lock.files, ", "), 200) + ", and `" +
                             head(script, 200) + "` failed:\n" + runners::last_words(exit),
                         "See that the registry can be reached and has them, or install them in "
                         "that branch's worktree.");
}

}  // namespace handoff::packages
