#include "packages/relock.hpp"

#include <algorithm>
#include <array>

#include "core/paths.hpp"
#include "runners/runner.hpp"
#include "sys/error.hpp"
#include "sys/write_guard.hpp"

namespace handoff::packages {
namespace {

struct Manager {
  std::string_view file;
  const char* script;
  bool reads_markers;
};

constexpr auto npm = "npm install --package-lock-only --ignore-scripts --no-audit --no-fund";

constexpr std::array<Manager, 9> managers{{
    {"package-lock.json", npm, true},
    {"npm-shrinkwrap.json", npm, true},
    {"pnpm-lock.yaml",
     "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts --ignore-pnpmfile", true},
    {"yarn.lock",
     "if grep -q ^__metadata: yarn.lock; then YARN_ENABLE_IMMUTABLE_INSTALLS=0 yarn install "
     "--mode=update-lockfile; else yarn install --ignore-scripts --non-interactive; fi",
     true},
    {"go.sum",
     "sed -i -E '/^(<{7}|[|]{7}|={7}|>{7})/d' go.sum && LC_ALL=C sort -u -o go.sum go.sum && "
     "GOWORK=off go list -mod=mod -modcacherw -deps -test ./... >/dev/null",
     true},
    {"bun.lock", "bun install --lockfile-only --ignore-scripts", false},
    {"uv.lock", "uv lock --no-build", false},
    {"poetry.lock", "poetry lock --no-plugins --no-interaction", false},
    {"Cargo.lock", "cargo update --workspace", false},
}};

const Manager* manager_of(const std::string& path) {
  const auto* found = std::ranges::find(managers, file_name_of(path), &Manager::file);
  return found == managers.end() ? nullptr : found;
}

}  // namespace

bool can_relock(const std::string& path) { return manager_of(path) != nullptr; }

bool merges_both_sides(const std::string& path) { return manager_of(path)->reads_markers; }

TreeId relock(const git::Store& store, const TreeId& tree, const TreeId& base,
              const std::string& path, const sys::Sandbox& sandbox) {
  const sys::ScratchFolder scratch;
  const projects::TreeReader files(store, tree);
  const Order order{.lock = {.root = parent_of(path)}, .tree = &files, .folder = scratch.path()};
  const Workplace place(store, tree, base, order, sandbox);
  remove_scripts(order, place.files());
  sys::Environment downloads;
  // It cannot add to the user's.
  if (sys::is_guarded(sandbox)) {
    downloads = {{"GOMODCACHE", order.folder / "modules"}, {"CARGO_HOME", order.folder / "cargo"}};
    make_cargo_home(downloads.at("CARGO_HOME"), sandbox.env);
  }
  const sys::Exit exit = place.try_online(manager_of(path)->script, downloads);
  const auto text = sys::read_untrusted(place.files() / path);
  if (!exit.ok() || !text)
    throw EnvironmentError(path + " could not be made anew:\n" + runners::last_words(exit));
  const std::string id =
      store.line({"hash-object", "-w", "--stdin", "--path=" + path}, {.input = *text});
  return store.edit(tree, {{"100644", id, path}});
}

}  // namespace handoff::packages
