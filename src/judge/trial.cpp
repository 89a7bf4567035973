#include "judge/trial.hpp"

#include <algorithm>
#include <future>
#include <ranges>

#include "core/paths.hpp"
#include "git/real_content.hpp"
#include "judge/dependencies.hpp"
#include "judge/git_folder.hpp"
#include "runners/runner.hpp"
#include "runners/trace_file.hpp"

namespace handoff::judge {
namespace {

runners::Workbench lay_out(const Site& site, const Snapshot& snapshot, Strings files) {
  runners::Workbench bench{
      .settings = site.settings, .files = std::move(files), .sandbox = site.sandbox};
  sys::Sandbox& sandbox = bench.sandbox;
  const bool confined = sandbox.isolation != sys::Isolation::off;
  for (const auto& view : site.views) {
    if (!confined && &view != &site.views.back()) continue;
    bench.tree = {snapshot.files(), sandbox.share(snapshot.files(), view.path)};
    View needed = view;
    std::erase_if(needed.dependencies,
                  [&](const Dependency& each) { return bench.has_path(each.path); });
    append(bench.supplied, supply_dependencies(needed, snapshot.files(), sandbox));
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
  return bench;
}

/// A worker takes about as long to start as a large tree takes to be brought up to date. If the
/// new tree turns out to need other mounts, the worker is replaced.
void warm_up(const Site& site, const runners::Runner& runner, Bay& bay) {
  if (runner.forkable_launch == nullptr || bay.worker.is_started()) return;
  runners::Workbench bench = lay_out(site, bay.snapshot, {});
  const GitFolder git_folder(site, bench.sandbox);
  bay.worker.prepare(bench, runner.forkable_launch(bench));
  bay.supplied = bench.supplied;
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
  const auto lacks_a_dependency = [&](const Fault& fault) {
    return contains(fault.message, "No module named") &&
           std::ranges::none_of(absent, [&](const auto& path) {
             return contains(fault.message, Path(path).stem().string() + "'");
           });
  };
  if (!site.checkouts.empty() && std::ranges::any_of(report.faults(), lacks_a_dependency)) {
    notes.emplace_back(
        "If the module that is not found is a dependency, install it. Tests run in the "
        "active environment, or else in .venv, venv or env.");
  }
  if (!absent.empty() && a_failure_mentions(report, {"o such file", "No module named",
                                                     "cannot import name", "Cannot find module"})) {
    notes.push_back(
        "A test missed a file. These are not in git, so tests see them only if `keep` under "
        "[tests] lists them: " +
        head(join(absent, ", "), 300));
  }
  return notes;
}

bool speaks_of_a_full_disk(const TestReport& report) {
  return a_failure_mentions(
      report, {"o space left on device", "isk quota exceeded", "disk is full", "ENOSPC"});
}

/// A test's own files are gone by now, and may have left this much room on a disk that was full.
bool is_nearly_full(const Path& folder) { return fs::space(folder).available < 1U << 30U; }

/// A failure on a full disk says nothing of the code.
void require_room(const TestReport& report, const Path& folder) {
  if (report.has_failure() && (fs::space(folder).available < 64U << 10U ||
                               (speaks_of_a_full_disk(report) && is_nearly_full(folder)))) {
    throw EnvironmentError("tests failed for want of room on the disk of " + folder.string(),
                           "Make room, as `handoff cache clear` does, or set HANDOFF_CACHE_DIR.");
  }
}

Strings outside_the_trial(Strings paths, const runners::Workbench& bench) {
  std::erase_if(paths, [&](const std::string& path) {
    return sys::is_inside(path, bench.tree.inside) || sys::is_inside(path, bench.io.inside);
  });
  return paths;
}

/// What the answer rests on, unless chance or something unknown had a part in it.
runners::Inputs inputs_of(const TestReport& report, const runners::Workbench& bench) {
  const auto timed_out = [](const auto& each) { return each.outcome == Outcome::timed_out; };
  if (bench.killed || bench.disturbed || std::ranges::any_of(report.faults(), timed_out) ||
      std::ranges::any_of(report.tests() | std::views::values, timed_out) ||
      speaks_of_a_full_disk(report) || (report.has_failure() && is_nearly_full(bench.tree.host)) ||
      a_failure_mentions(report, {"MemoryError", "annot allocate memory", "oo many open files"}))
    return std::nullopt;
  if (bench.sandbox.isolation == sys::Isolation::container)
    return contains(bench.sandbox.image, "@sha256:") ? runners::Inputs(Strings{}) : std::nullopt;
  // A build may have failed for want of a download, or of a library.
  const bool builds = !bench.settings.is_python() || !bench.settings.build.empty();
  const auto list_inputs = runners::runner_named(bench.settings.runner).inputs;
  if (list_inputs == nullptr || (builds && !report.faults().empty())) return std::nullopt;
  runners::Inputs inputs = list_inputs(bench);
  if (!inputs) return std::nullopt;
  append(*inputs, runners::above_the_tree(bench, runners::version_manager_files()));
  return outside_the_trial(std::move(*inputs), bench);
}

}  // namespace

Trial hold_trial(const Site& site, Bay& bay, const Question& question, Start start,
                 const std::function<void(const Strings&)>& expect_inputs) {
  const runners::Runner& runner = runners::runner_named(site.settings.runner);
  Snapshot& snapshot = bay.snapshot;
  if (snapshot.open() && start == Start::warm) warm_up(site, runner, bay);
  const git::RealContent content =
      site.git_folders.empty()
          ? git::RealContent{.tree = question.tree}
          : git::with_real_content(site.store, question.tree, site.git_folders);
  if (!snapshot.show(site.store, content.tree, bay.supplied)) bay.worker.stop();
  // While the tests run, and before the snapshot changes again.
  auto saved = std::async(std::launch::async, [&] { snapshot.save(); });
  runners::Workbench bench =
      lay_out(site, snapshot, git::paths_of(*site.store.listing(content.tree)));
  GitFolder git_folder(site, bench.sandbox);
  git_folder.write(snapshot, content.tree);
  bay.supplied = bench.supplied;
  if (bench.sandbox.isolation != sys::Isolation::container)
    bench.on_loaded = [&](const Strings& paths) { expect_inputs(outside_the_trial(paths, bench)); };
  bench.traces = start == Start::traced;
  if (start == Start::warm) bench.worker = &bay.worker;
  TestSettings& settings = bench.settings;
  settings.timeout = std::min(settings.timeout, question.test_limit.value_or(settings.timeout));
  settings.process_timeout =
      std::min(settings.process_timeout, question.process_limit.value_or(settings.process_timeout));

  Trial trial;
  Strings outputs = runner.outputs;
  const std::optional<Fault> failed_build =
      site.settings.build.empty() ? std::nullopt : run_build(bench);
  if (site.settings.incremental && !site.settings.build.empty()) {
    for (const auto& pattern : snapshot.untracked(site.store)) {
      if (!has(bench.supplied, normalize_path(pattern.substr(1)))) outputs.push_back(pattern);
    }
  }
  snapshot.keep_outputs(outputs);
  if (failed_build) {
    trial.report.add_fault(*failed_build);
  } else {
    trial.report = runner.run(bench, question.selection);
  }
  saved.get();
  require_room(trial.report, snapshot.files());
  if (!bench.killed) snapshot.mark_sound();
  trial.test_runs = bench.test_runs;
  if (bench.traces) trial.trace = runners::read_trace(bench);
  trial.saw_history = git_folder.was_used();
  if (content.gaps().empty()) trial.inputs = inputs_of(trial.report, bench);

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
