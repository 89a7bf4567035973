#include "judge/trial.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "git/real_content.hpp"
#include "judge/snapshot.hpp"
#include "runners/runner.hpp"
#include "runners/trace_file.hpp"

namespace handoff::judge {
namespace {

using Kind = sys::Mount::Kind;

constexpr auto our_folder = "/tmp/.handoff";

/// Lets tests that call git find a repository: a throwaway one, with the tree on top of the
/// user's history, and their tags.
void add_git_folder(const Site& site, const Snapshot& snapshot, const std::string& tree,
                    sys::Sandbox& sandbox) {
  const Path git = snapshot.files() / ".git";
  const Strings sources =
      split(sys::read_file(site.objects / "info/alternates") + site.objects.string(), '\n');
  Strings alternates;
  for (const auto& source : sources) {
    if (!sys::is_folder(source)) continue;
    alternates.push_back(
        sandbox.share(source, Path(our_folder) / ("objects-" + std::to_string(alternates.size())),
                      Kind::read_only));
  }
  // The scratch store's own alternates name paths that the tree now covers.
  if (sandbox.isolation != sys::Isolation::off)
    sandbox.mounts.push_back({Kind::empty, {}, Path(alternates.back()) / "info"});
  const bool is_head = !site.head.empty() && site.store.tree_of(site.head) == tree;
  git::lay_out_repository(
      git, is_head ? site.head : site.store.commit(tree, split(site.head, ' '), "The judged tree"));
  sys::write_file(git / "packed-refs", site.tags);
  if (const Path cut = site.git_folders.front() / "shallow"; sys::is_file(cut))
    fs::copy_file(cut, git / "shallow");
  sys::write_file(git / "objects/info/alternates", join(alternates, "\n") + "\n");
  if (sys::is_file(snapshot.index())) fs::copy_file(snapshot.index(), git / "index");
}

runners::Workbench lay_out(const Site& site, const Snapshot& snapshot, const std::string& tree,
                           Strings& supplied) {
  runners::Workbench bench{
      .settings = site.settings, .files = snapshot.paths(), .sandbox = site.sandbox};
  sys::Sandbox& sandbox = bench.sandbox;
  const bool confined = sandbox.isolation != sys::Isolation::off;
  for (const auto& view : site.views) {
    if (!confined && &view != &site.views.back()) continue;
    bench.tree = {snapshot.files(), sandbox.share(snapshot.files(), view.path)};
    View needed = view;
    std::erase_if(needed.dependencies,
                  [&](const Dependency& each) { return bench.has_path(each.path); });
    append(supplied, supply_dependencies(needed, snapshot.files(), sandbox));
  }
  bench.io = {snapshot.io(), sandbox.share(snapshot.io(), Path(our_folder) / "io")};
  bench.build = {snapshot.build(), sandbox.share(snapshot.build(), Path(our_folder) / "build")};
  bench.checkouts = site.checkouts;
  if (confined) {
    for (const auto& view : site.views) std::erase(bench.checkouts, view.path);
  } else {
    fs::create_directory(snapshot.io() / "tmp");
    sandbox.env["TMPDIR"] = snapshot.io() / "tmp";
  }
  if (!site.objects.empty()) add_git_folder(site, snapshot, tree, sandbox);
  return bench;
}

/// The `build` command's failure, if it has one.
std::optional<Fault> run_build(runners::Workbench& bench) {
  const sys::Exit exit = bench.run({.script = bench.settings.build, .runs_tests = false});
  if (exit.ok()) return std::nullopt;
  if (exit.could_not_start()) {
    throw runners::RunnerUnavailable("the build did not start: " + runners::last_words(exit),
                                     "Install what `build` under [tests] needs.");
  }
  return Fault{".", exit.ending == sys::Ending::exited ? Outcome::unloadable : Outcome::timed_out,
               "The build failed.\n" + runners::last_words(exit)};
}

bool a_failure_mentions(const TestReport& report, const Strings& signs) {
  const auto mentions = [&](const std::string& message) {
    return std::ranges::any_of(signs, [&](const auto& sign) { return contains(message, sign); });
  };
  return std::ranges::any_of(report.tests(),
                             [&](const auto& test) {
                               return test.second.breaks_suite() && mentions(test.second.message);
                             }) ||
         std::ranges::any_of(report.faults(), mentions, &Fault::message);
}

/// Where a failure may come from how we run tests, and not from the code.
Strings advice_on(const TestReport& report, const Site& site, const runners::Workbench& bench) {
  Strings notes;
  if (site.sandbox.has_private_network() &&
      a_failure_mentions(report, {"onnection refused", "ECONNREFUSED", "etwork is unreachable",
                                  "name resolution", "EAI_AGAIN", "ENOTFOUND"})) {
    notes.emplace_back(
        "A test could not connect. Tests get a private network; if they need this machine's, set "
        "network = true under [tests].");
  }
  Strings absent = site.unversioned;
  std::erase_if(absent, [&](const std::string& path) { return bench.has_path(path); });
  if (!absent.empty() && a_failure_mentions(report, {"o such file", "No module named",
                                                     "cannot import name", "Cannot find module"})) {
    notes.push_back(
        "A test missed a file. These are not in git, so tests see them only if `keep` under "
        "[tests] lists them: " +
        head(join(absent, ", "), 300));
  }
  return notes;
}

bool has_link_above(const Path& folder, const std::string& path) {
  for (std::string parent = parent_of(path); parent != "."; parent = parent_of(parent)) {
    const auto status = fs::symlink_status(folder / parent);
    if (fs::exists(status) && !fs::is_directory(status)) return true;
  }
  return false;
}

/// Vite and others write into node_modules itself. Where those writes cannot be dropped, the tree
/// gets a folder of links to the packages. A workspace's link is copied, so it leads into the tree.
void link_packages(const Path& source, const Path& shown_at, const Path& place) {
  fs::create_directory(place);
  for (const auto& entry : fs::directory_iterator(source)) {
    const std::string name = entry.path().filename();
    if (entry.is_symlink()) {
      fs::copy_symlink(entry, place / name);
    } else if (name.starts_with('@') && entry.is_directory()) {
      link_packages(entry, shown_at / name, place / name);
    } else if (!name.starts_with(".vite") && name != ".cache") {
      fs::create_symlink(shown_at / name, place / name);
    }
  }
}

}  // namespace

Strings supply_dependencies(const View& view, const Path& folder, sys::Sandbox& sandbox) {
  Strings made;
  for (const auto& [source, path] : view.dependencies) {
    if (has_link_above(folder, path)) continue;
    const Path place = folder / path;
    fs::create_directories(place.parent_path());
    sys::remove_tree(place);
    if (sys::is_file(source)) {
      fs::copy_file(source, place);
    } else if (file_name_of(path) == "node_modules" && sys::is_folder(source) &&
               (sandbox.isolation != sys::Isolation::bubblewrap || !sys::can_overlay(source))) {
      link_packages(
          source,
          sandbox.share(source, Path(our_folder) / "kept" / view.path.relative_path() / path,
                        Kind::read_only),
          place);
    } else if (sandbox.isolation == sys::Isolation::off) {
      fs::create_symlink(source, place);
    } else if (sys::is_folder(source)) {
      fs::create_directory(place);
      sandbox.share(source, view.path / path, Kind::disposable);
    }
    made.push_back(path);
  }
  return made;
}

Trial hold_trial(const Site& site, const Question& question, bool traced) {
  const git::RealContent content =
      site.git_folders.empty()
          ? git::RealContent{.tree = question.tree}
          : git::with_real_content(site.store, question.tree, site.git_folders);
  const runners::Runner& runner = runners::runner_named(site.settings.runner);
  Snapshot snapshot = Snapshot::take(site.pool);
  snapshot.show(site.store, content.tree);
  Strings supplied;
  runners::Workbench bench = lay_out(site, snapshot, content.tree, supplied);
  bench.traces = traced;
  TestSettings& settings = bench.settings;
  settings.timeout = std::min(settings.timeout, question.test_limit.value_or(settings.timeout));
  settings.process_timeout =
      std::min(settings.process_timeout, question.process_limit.value_or(settings.process_timeout));

  Trial trial;
  Strings outputs = runner.outputs;
  const std::optional<Fault> failed_build =
      site.settings.build.empty() ? std::nullopt : run_build(bench);
  if (!site.settings.build.empty()) {
    for (const auto& pattern : snapshot.untracked(site.store)) {
      if (!has(supplied, normalize_path(pattern.substr(1)))) outputs.push_back(pattern);
    }
  }
  snapshot.keep_outputs(outputs);
  if (failed_build) {
    trial.report.add_fault(*failed_build);
  } else {
    trial.report = runner.run(bench, question.selection);
  }
  if (!bench.killed) snapshot.mark_sound();
  trial.test_runs = bench.test_runs;
  if (traced) trial.trace = runners::read_trace(bench);

  if (const std::string gaps = content.gaps(); !gaps.empty()) {
    if (trial.report.has_failure() || !trial.report.failing(question.selection.selectors).empty()) {
      throw EnvironmentError("tests did not pass on a tree that is incomplete: " + gaps,
                             "Fetch it, and check again.");
    }
    trial.notes.push_back("The tree is incomplete, so tests may be missing: " + gaps + ".");
  }
  append(trial.notes, advice_on(trial.report, site, bench));
  return trial;
}

}  // namespace handoff::judge
