#include "judge/layout.hpp"

#include <algorithm>

#include "codegraph/project_map.hpp"
#include "core/paths.hpp"
#include "judge/routing.hpp"
#include "packages/supplier.hpp"
#include "sys/write_guard.hpp"

namespace handoff::judge {
namespace {

using snapshot::Dependency;
using snapshot::View;

/// The views of the environment, with the tree's own packages in place of the checkout's.
std::vector<View> views_with(std::vector<View> views,
                             const std::vector<packages::Installed>& installed) {
  for (const auto& each : installed) {
    if (!each.worktree.empty() && std::ranges::count(views, each.worktree, &View::path) == 0) {
      const Path own = each.env.at("VIRTUAL_ENV");
      views.insert(views.begin(), {each.worktree, {{own, own.lexically_relative(each.worktree)}}});
    }
    for (auto& view : views) {
      for (const auto& folder : each.folders) {
        std::erase_if(view.dependencies, [&](const auto& old) { return old.path == folder.path; });
        if (!folder.source.empty()) view.dependencies.push_back(folder);
      }
    }
  }
  return views;
}

snapshot::Supplied supply_ignored(const std::vector<View>& views, const Setup& setup,
                                  runners::RunContext& context) {
  Strings unwanted;
  bool has_a_build = false;
  for (const auto* list : {&setup.projects, &setup.checks}) {
    for (const auto& each : *list) {
      append(unwanted, each.outputs);
      has_a_build = has_a_build || !each.outputs.empty();
    }
  }
  // Otherwise a change could choose how it is judged, with a file that it tells git to ignore.
  append(unwanted, codegraph::ProjectMap(setup).settings_files());
  std::vector<Dependency> files = views.back().ignored;
  std::erase_if(files, [&](const Dependency& each) {
    return context.has_path(each.path) || any_covers(unwanted, each.path);
  });
  std::vector<Path> places;
  for (const auto& view : views) places.push_back(view.path);
  return snapshot::supply_ignored(files, places, context.tree.host, has_a_build, context.sandbox);
}

/// No name server can be reached. Without one, an unknown name does not exist, as tests expect,
/// where otherwise its look-up would fail for now.
void leave_out_name_servers(sys::Sandbox& sandbox, const Path& folder) {
  const Path settings = "/etc/nsswitch.conf";
  const std::optional<std::string> text = sys::read_untrusted(settings);
  if (!text || !sandbox.has_private_network() || !sandbox.shows_the_host()) return;
  Strings lines = split(*text, '\n');
  for (auto& line : lines) {
    if (line.starts_with("hosts:"))
      line = contains(line, "myhostname") ? "hosts: files myhostname" : "hosts: files";
  }
  const Path own = folder / settings.filename();
  // To replace it would take the mount away from a warm worker.
  if (const std::string wanted = join(lines, "\n") + "\n"; sys::read_untrusted(own) != wanted)
    sys::write_file(own, wanted);
  sandbox.share(own, settings, sys::Mount::Kind::read_only);
}

/// Go finds what it has built by content, so the user's cache is as good as our own. What tests add
/// to it stays in the snapshot.
std::optional<sys::Mount> users_go_cache(const Setup& setup, const runners::RunContext& context) {
  const sys::Environment& env = context.sandbox.env;
  const auto is_of_go = [](const Project& each) { return each.settings.runner == "go"; };
  if (!context.sandbox.shows_the_host() || sys::is_guarded(context.sandbox) ||
      std::ranges::none_of(setup.projects, is_of_go))
    return std::nullopt;
  const Path caches = sys::variable("XDG_CACHE_HOME");
  const Path usual =
      (caches.empty() ? Path(sys::variable("HOME")) / ".cache" : caches) / "go-build";
  const sys::Mount mount{
      sys::Mount::Kind::layered, env.contains("GOCACHE") ? Path(env.at("GOCACHE")) : usual,
      context.build.inside / runners::go_cache, context.build.host / "go-changes"};
  return sys::can_layer(mount) ? std::optional(mount) : std::nullopt;
}

}  // namespace

std::vector<packages::Installed> packages_for(const TestEnvironment& environment,
                                              const Question& question,
                                              const codegraph::ProjectMap& map) {
  if (!environment.supplier) return {};
  Strings roots;
  for (const Project* each : projects_taken_by(question.selection, map)) {
    if (each->obstacle.empty()) roots.push_back(each->root);
  }
  return environment.supplier->packages_for(
      question.packages.empty() ? question.tree : question.packages, roots);
}

Layout lay_out(const TestEnvironment& environment, const snapshot::Snapshot& snapshot,
               const Setup& setup, const std::vector<packages::Installed>& installed,
               Strings files) {
  runners::RunContext context{
      .settings = environment.settings, .files = std::move(files), .sandbox = environment.sandbox};
  sys::Sandbox& sandbox = context.sandbox;
  const bool confined = sandbox.isolation != sys::Isolation::off;
  std::vector<View> views = views_with(environment.views, installed);
  if (!confined) views.erase(views.begin(), views.end() - 1);
  for (auto& view : views) {
    context.tree = {snapshot.files(), sandbox.share(snapshot.files(), view.path)};
    std::erase_if(view.dependencies, [&](const auto& each) { return context.has_path(each.path); });
    append(context.supplied, snapshot::supply_dependencies(view, snapshot.files(), sandbox));
    context.views.push_back(context.tree.inside);
  }
  snapshot::Supplied ignored = supply_ignored(views, setup, context);
  append(context.supplied, ignored.copied);
  append(context.supplied, ignored.shown);
  std::vector<Dependency> lent = views.back().ignored;
  for (const auto& view : views)
    lent.insert(lent.begin(), view.dependencies.begin(), view.dependencies.end());
  std::erase_if(lent, [&](const Dependency& each) { return !has(context.supplied, each.path); });
  for (const auto& each : installed) {
    for (const auto& path : each.shown) sandbox.share(path, path, sys::Mount::Kind::disposable);
  }
  leave_out_name_servers(sandbox, snapshot.build());
  context.top = context.tree.inside;
  context.io = {snapshot.io(), sandbox.share(snapshot.io(), Path(snapshot::our_folder) / "io")};
  context.build = {snapshot.build(),
                   sandbox.share(snapshot.build(), Path(snapshot::our_folder) / "build")};
  context.go_cache_mount = users_go_cache(setup, context);
  context.checkouts = environment.checkouts;
  if (confined) {
    for (const auto& view : views) std::erase(context.checkouts, view.path);
  } else {
    fs::create_directory(snapshot.io() / "tmp");
    sandbox.env["TMPDIR"] = snapshot.io() / "tmp";
    sandbox.env["HANDOFF_SLOTS"] = "0";  // a handoff that a test starts is in a slot already
  }
  return {std::move(context), std::move(ignored), std::move(lent)};
}

}  // namespace handoff::judge
