#include "core/paths.hpp"
#include "packages/download.hpp"

/// Go and cargo keep downloads for all projects in one place, and run no code to fetch them.
namespace handoff::packages {
namespace {

void download_go_modules(const Order& order, const Workplace& place) {
  sys::Environment env{{"GOFLAGS", sys::variable("GOFLAGS", place.env()) + " -modcacherw"}};
  if (!order.tree->has(join_path(order.lock.root, "go.work"))) env["GOWORK"] = "off";
  // `go list` wants only what the tests need, which is all that the user may have.
  const std::string list = "go list -deps -test $(go list -m -f '{{.Path}}/...') >/dev/null";
  const sys::Exit tried = place.offline("export GOPROXY=off; " + list, env);
  if (sys::is_folder(place.root() / "vendor") || !contains(tried.err, "GOPROXY=off")) return;
  const Strings usual = split(place.offline("go env GOMODCACHE GOPROXY").out, '\n');
  env["GOMODCACHE"] = order.folder / "modules";
  if (usual.size() == 2) env["GOPROXY"] = "file://" + usual[0] + "/cache/download," + usual[1];
  place.online("go mod download", env);
}

void download_crates(const Order& order, const Workplace& place) {
  const std::string fetch = "cargo fetch --target \"$(rustc -vV | sed -n 's/^host: //p')\"";
  const sys::Exit tried = place.offline(fetch + " --offline");
  if (tried.ok() || !contains(tried.err, "offline")) return;
  const Path home = order.folder / "cargo";
  make_cargo_home(home, place.can_be_offline() ? place.env() : sys::inherited_environment());
  place.online(fetch, {{"CARGO_HOME", home}});
}

}  // namespace

void make_cargo_home(const Path& home, const sys::Environment& env) {
  const std::string chosen = sys::variable("CARGO_HOME", env);
  const Path usual = chosen.empty() ? Path(sys::variable("HOME")) / ".cargo" : Path(chosen);
  fs::create_directories(home);
  for (const char* name : {"config.toml", "config", "credentials.toml"}) {
    if (sys::is_file(usual / name)) fs::create_symlink(usual / name, home / name);
  }
}

void download_modules(const Order& order, const Workplace& place) {
  order.lock.ecosystem == Ecosystem::go ? download_go_modules(order, place)
                                        : download_crates(order, place);
  sys::remove_tree(place.files());
}

Installed modules_in(const Lock& lock, const Path& folder) {
  const bool is_go = lock.ecosystem == Ecosystem::go;
  const Path own = folder / (is_go ? "modules" : "cargo");
  if (!sys::is_folder(own)) return {lock.root};
  Installed installed{lock.root, {{is_go ? "GOMODCACHE" : "CARGO_HOME", own}}};
  installed.shown = {own};
  for (const auto& file : lock.files) installed.members.push_back(parent_of(file));
  return installed;
}

}  // namespace handoff::packages
