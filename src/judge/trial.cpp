#include "judge/trial.hpp"

#include <algorithm>
#include <future>
#include <ranges>

#include "core/paths.hpp"
#include "git/real_content.hpp"
#include "judge/env_files.hpp"
#include "runners/runner.hpp"
#include "runners/trace_file.hpp"
#include "snapshot/dependencies.hpp"
#include "snapshot/git_folder.hpp"

namespace handoff::judge {
namespace {

runners::RunContext lay_out(const TestEnvironment& environment, const snapshot::Snapshot& snapshot,
                            Strings files) {
  runners::RunContext context{
      .settings = environment.settings, .files = std::move(files), .sandbox = environment.sandbox};
  sys::Sandbox& sandbox = context.sandbox;
  const bool confined = sandbox.isolation != sys::Isolation::off;
  for (const auto& view : environment.views) {
    if (!confined && &view != &environment.views.back()) continue;
    context.tree = {snapshot.files(), sandbox.share(snapshot.files(), view.path)};
    snapshot::View needed = view;
    std::erase_if(needed.dependencies,
                  [&](const snapshot::Dependency& each) { return context.has_path(each.path); });
    append(context.supplied, snapshot::supply_dependencies(needed, snapshot.files(), sandbox));
  }
  context.io = {snapshot.io(), sandbox.share(snapshot.io(), Path(snapshot::our_folder) / "io")};
  context.build = {snapshot.build(),
                   sandbox.share(snapshot.build(), Path(snapshot::our_folder) / "build")};
  context.checkouts = environment.checkouts;
  if (confined) {
    for (const auto& view : environment.views) std::erase(context.checkouts, view.path);
  } else {
    fs::create_directory(snapshot.io() / "tmp");
    sandbox.env["TMPDIR"] = snapshot.io() / "tmp";
  }
  return context;
}

/// A worker takes about as long to start as a large tree takes to be brought up to date. If the
/// new tree turns out to need other mounts, the worker is replaced.
void warm_up(const TestEnvironment& environment, const runners::Runner& runner, WorkerSlot& slot) {
  if (runner.forkable_launch == nullptr || slot.worker.is_started()) return;
  runners::RunContext context = lay_out(environment, slot.snapshot, {});
  const snapshot::GitFolder git_folder(environment.history, context.sandbox);
  slot.worker.prepare(context, runner.forkable_launch(context));
  slot.supplied = context.supplied;
}

/// The `build` command's failure, if it has one.
std::optional<Fault> run_build(runners::RunContext& context) {
  const sys::Exit exit = context.run({.script = context.settings.build, .runs_tests = false});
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
Strings advice_on(const TestReport& report, const TestEnvironment& environment,
                  const runners::RunContext& context) {
  Strings notes;
  if (environment.sandbox.has_private_network() &&
      a_failure_mentions(report, {"onnection refused", "ECONNREFUSED", "etwork is unreachable",
                                  "name resolution", "EAI_AGAIN", "ENOTFOUND"})) {
    notes.emplace_back(
        "A test could not connect. Tests get a private network; if they need this machine's, set "
        "network = true under [tests].");
  }
  Strings absent = environment.unversioned;
  std::erase_if(absent, [&](const std::string& path) { return context.has_path(path); });
  const auto lacks_a_dependency = [&](const Fault& fault) {
    return contains(fault.message, "No module named") &&
           std::ranges::none_of(absent, [&](const auto& path) {
             return contains(fault.message, Path(path).stem().string() + "'");
           });
  };
  if (!environment.checkouts.empty() && std::ranges::any_of(report.faults(), lacks_a_dependency)) {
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

Strings outside_the_trial(Strings paths, const runners::RunContext& context) {
  std::erase_if(paths, [&](const std::string& path) {
    return sys::is_inside(path, context.tree.inside) || sys::is_inside(path, context.io.inside);
  });
  return paths;
}

/// What the answer rests on, unless chance or something unknown had a part in it.
runners::Inputs inputs_of(const TestReport& report, const runners::RunContext& context) {
  const auto timed_out = [](const auto& each) { return each.outcome == Outcome::timed_out; };
  if (context.killed || context.disturbed || std::ranges::any_of(report.faults(), timed_out) ||
      std::ranges::any_of(report.tests() | std::views::values, timed_out) ||
      speaks_of_a_full_disk(report) ||
      (report.has_failure() && is_nearly_full(context.tree.host)) ||
      a_failure_mentions(report, {"MemoryError", "annot allocate memory", "oo many open files"}))
    return std::nullopt;
  // A file's time is no part of the key, and to touch the file is the cure for such a failure.
  if (a_failure_mentions(report, {"mtime", "ModTime", "newer than", "older than"}))
    return std::nullopt;
  if (context.sandbox.isolation == sys::Isolation::container)
    return contains(context.sandbox.image, "@sha256:") ? runners::Inputs(Strings{}) : std::nullopt;
  // A build may have failed for want of a download, or of a library.
  const bool builds = !runners::is_python(context.settings) || !context.settings.build.empty();
  const auto list_inputs = runners::runner_of(context.settings).inputs;
  if (list_inputs == nullptr || (builds && !report.faults().empty())) return std::nullopt;
  runners::Inputs inputs = list_inputs(context);
  if (!inputs) return std::nullopt;
  append(*inputs, runners::above_the_tree(context, runners::version_manager_files()));
  return outside_the_trial(std::move(*inputs), context);
}

}  // namespace

Trial run_trial(const TestEnvironment& environment, WorkerSlot& slot, const Question& question,
                Start start, const std::function<void(const Strings&)>& expect_inputs) {
  const runners::Runner& runner = runners::runner_of(environment.settings);
  snapshot::Snapshot& snapshot = slot.snapshot;
  if (snapshot.open() && start == Start::warm) warm_up(environment, runner, slot);
  const git::RealContent content =
      environment.git_folders.empty()
          ? git::RealContent{.tree = question.tree}
          : git::with_real_content(environment.store, question.tree, environment.git_folders);
  if (!snapshot.show(environment.store, content.tree, slot.supplied, environment.originals))
    slot.worker.stop();
  // While the tests run, and before the snapshot changes again.
  auto saved = std::async(std::launch::async, [&] { snapshot.save(); });
  runners::RunContext context =
      lay_out(environment, snapshot, git::paths_of(*environment.store.listing(content.tree)));
  const TrialSecrets secrets(context);
  snapshot::GitFolder git_folder(environment.history, context.sandbox);
  git_folder.write(environment.store, snapshot, content.tree);
  slot.supplied = context.supplied;
  if (context.sandbox.isolation != sys::Isolation::container)
    context.on_loaded = [&](const Strings& paths) {
      expect_inputs(outside_the_trial(paths, context));
    };
  context.traces = start == Start::traced;
  if (start == Start::warm) context.worker = &slot.worker;
  TestSettings& settings = context.settings;
  settings.timeout = std::min(settings.timeout, question.test_limit.value_or(settings.timeout));
  settings.process_timeout =
      std::min(settings.process_timeout, question.process_limit.value_or(settings.process_timeout));

  Trial trial;
  Strings outputs = runner.outputs;
  const std::optional<Fault> failed_build =
      environment.settings.build.empty() ? std::nullopt : run_build(context);
  if (environment.settings.incremental && !environment.settings.build.empty()) {
    for (const auto& pattern : snapshot.untracked(environment.store)) {
      if (!has(context.supplied, normalize_path(pattern.substr(1)))) outputs.push_back(pattern);
    }
  }
  snapshot.keep_outputs(outputs);
  if (failed_build) {
    trial.report.add_fault(*failed_build);
  } else {
    trial.report = runner.run(context, question.selection);
  }
  // A coverage floor, say, is about the whole suite. A task is scored by its tests, as published.
  const bool is_task = environment.git_folders.empty();
  if (is_task || question.selection.selectors != environment.settings.suite)
    trial.report.drop_faults_outside_tests();
  saved.get();
  require_room(trial.report, snapshot.files());
  if (!context.killed) snapshot.mark_sound();
  trial.test_runs = context.test_runs;
  if (context.traces) trial.trace = runners::read_trace(context);
  trial.saw_history = git_folder.was_used();
  if (content.gaps().empty()) trial.inputs = inputs_of(trial.report, context);

  if (const std::string gaps = content.gaps(); !gaps.empty()) {
    if (trial.report.has_failure() || !trial.report.failing(question.selection.selectors).empty()) {
      throw EnvironmentError("tests did not pass on a tree that is incomplete: " + gaps,
                             "Fetch it, and check again.");
    }
    trial.notes.push_back("The tree is incomplete, so tests may be missing: " + gaps + ".");
  }
  append(trial.notes, advice_on(trial.report, environment, context));
  return trial;
}

}  // namespace handoff::judge
