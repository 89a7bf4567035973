#include "judge/trial.hpp"

#include <algorithm>
#include <future>

#include "core/paths.hpp"
#include "judge/advice.hpp"
#include "judge/chance.hpp"
#include "judge/env_files.hpp"
#include "judge/layout.hpp"
#include "judge/project_runs.hpp"
#include "judge/refused_writes.hpp"
#include "judge/services.hpp"
#include "judge/stand_ins.hpp"
#include "snapshot/git_folder.hpp"

namespace handoff::judge {
namespace {

bool is_forkable(const Project& project) {
  return runners::runner_of(project.settings).forkable_launch != nullptr;
}

/// A warm worker has a network of its own, and stays in the one folder that no change replaces.
bool can_fork(const TestEnvironment& environment, const Setup& setup) {
  return environment.services.empty() && std::ranges::count_if(setup.projects, is_forkable) == 1 &&
         std::ranges::find_if(setup.projects, is_forkable)->root == ".";
}

/// A worker takes about as long to start as a large tree takes to be brought up to date. If the
/// new tree turns out to need other mounts, the worker is replaced.
void warm_up(const TestEnvironment& environment, const Setup& setup,
             const std::vector<packages::Installed>& installed, const Manner& manner,
             WorkerSlot& slot) {
  if (slot.worker.is_started()) return;
  const Project& project = *std::ranges::find_if(setup.projects, is_forkable);
  Layout layout = lay_out(environment, slot.snapshot, setup, installed, {});
  const snapshot::GitFolder git_folder(environment.history, layout.context.sandbox);
  runners::RunContext context = context_of(project, layout.context, installed);
  if (manner.is_observed) context.accesses.emplace();
  if (manner.plan != nullptr) context.grouping.emplace();
  slot.worker.prepare(context, runners::runner_of(project.settings).forkable_launch(context));
  slot.supplied = layout.context.supplied;
}

/// A seed applies the tree's migrations, so it gets the programs of every project.
sys::Environment seed_variables(const Setup& setup, const runners::RunContext& context,
                                const std::vector<packages::Installed>& installed) {
  sys::Environment env = with_server_programs(context.sandbox.env);
  for (const auto& project : setup.projects)
    env["PATH"] = variables_of(project, env, context.top, installed, context.relocation)["PATH"];
  return {{"PATH", env["PATH"]}};
}

TestReport run_with_advice(ProjectRuns& runs, const Question& question, Start start,
                           const TestEnvironment& environment, const runners::RunContext& context) {
  try {
    // Traces and runs with stubs are about tests alone.
    return runs.run(question.selection, start != Start::traced && !question.test_limit);
  } catch (const runners::RunnerUnavailable& error) {
    require_no_refusal(error.what(), context);
    const std::string advice = advice_on(error, environment);
    throw runners::RunnerUnavailable(error.what(), advice.empty() ? error.remedy() : advice);
  }
}

/// No test in a container is observed, but all that it can read is an image and the tree.
bool is_closed(const TestEnvironment& environment) {
  const sys::Sandbox& sandbox = environment.sandbox;
  return sandbox.isolation == sys::Isolation::container && contains(sandbox.image, "@sha256:") &&
         sandbox.has_private_network() && environment.settings.expose.empty() &&
         environment.views.back().dependencies.empty();
}

Strings notes_on(const TestReport& report, const Question& question, const Layout& layout,
                 const std::string& gaps) {
  Strings notes;
  if (!gaps.empty()) {
    if (report.has_failure() || !report.failing(question.selection.selectors).empty()) {
      throw EnvironmentError("tests did not pass on a tree that is incomplete: " + gaps,
                             "Fetch it, and check again.");
    }
    notes.push_back("The tree is incomplete, so tests may be missing: " + gaps + ".");
  }
  if (const Strings& withheld = layout.ignored.withheld; !withheld.empty()) {
    notes.push_back(
        "Git ignores these, and they are too large to copy, so with no sandbox tests do not see "
        "them unless `keep` lists them: " +
        head(join(withheld, ", "), 300));
  }
  return notes;
}

}  // namespace

void drop_unasked_faults(TestReport& report, const TestEnvironment& environment,
                         const Question& question) {
  const bool is_task = environment.git_folders.empty();
  if (is_task || question.selection.selectors != environment.settings.suite)
    report.drop_faults_outside_tests();
}

Trial run_trial(const TestEnvironment& environment, WorkerSlot& slot, const Question& question,
                const Manner& manner) {
  const double began = time_now();
  const Start start = manner.start;
  const codegraph::ProjectMap map(environment.setup_of(question.tree));
  const std::vector<packages::Installed> installed = packages_for(environment, question, map);
  const bool is_warm = start == Start::warm && can_fork(environment, map.setup());
  snapshot::Snapshot& snapshot = slot.snapshot;
  if (snapshot.open() && is_warm) warm_up(environment, map.setup(), installed, manner, slot);
  const git::RealContent content = environment.content_of(question.tree);
  const bool is_repeat = question.fresh && slot.builds.tree == content.tree;
  if (is_repeat) snapshot.keep_outputs(slot.builds.outputs);
  const bool is_updated = snapshot.show(environment.store, content.tree, slot.supplied,
                                        environment.originals, environment.views.back().prebuilt);
  if (!is_updated) slot.worker.stop();
  if (!is_updated || !is_repeat) slot.builds = {content.tree};
  // While the tests run, and before the snapshot changes again.
  auto saved = std::async(std::launch::async, [&] { snapshot.save(); });
  Layout layout = lay_out(environment, snapshot, map.setup(), installed,
                          git::paths_of(*environment.store.listing(content.tree)));
  runners::RunContext& context = layout.context;
  const TrialSecrets secrets(context, layout.ignored.copied);
  const StandIns stand_ins(environment, environment.store.listing(content.tree), layout, installed);
  snapshot::GitFolder(environment.history, context.sandbox)
      .write(environment.store, snapshot, content.tree);
  slot.supplied = context.supplied;
  context.traces = start == Start::traced;
  if (is_warm) context.worker = &slot.worker;
  std::optional<Services> services;
  if (!environment.services.empty())
    services.emplace(environment.services, context,
                     seed_variables(map.setup(), context, installed));
  context.settings.timeout = question.test_limit.value_or(Seconds::max());
  context.settings.process_timeout = question.process_limit.value_or(Seconds::max());

  KeptOutput kept(environment, map.setup(), snapshot, layout, slot.builds);
  std::optional<InputTracker> tracker;
  if (manner.is_observed) {
    tracker.emplace(layout, snapshot, values_for(environment, question.tree, content.tree),
                    services.has_value(), manner.plan, manner.spare_slot);
  }
  ProjectRuns runs(context, map, installed, kept, tracker ? &*tracker : nullptr);
  Trial trial{.report = run_with_advice(runs, question, start, environment, context),
              .began = began};
  services.reset();
  drop_unasked_faults(trial.report, environment, question);
  saved.get();
  require_room(trial.report, snapshot.files());
  if (!context.killed) snapshot.mark_sound();
  stand_ins.require_nothing_missed(trial.report);
  const Strings refusals = require_no_refusal(trial.report, context);
  trial.test_runs = context.test_runs;
  trial.trace = runs.take_trace();
  if (tracker) trial.tracked = tracker->finish();
  if (is_closed(environment) && !owes_to_chance(trial.report, context))
    trial.tracked.outside.emplace();
  if (!content.gaps().empty()) {
    trial.tracked.outside.reset();
    trial.tracked.records.clear();
  }

  trial.notes = notes_on(trial.report, question, layout, content.gaps());
  append(trial.notes, refusals);
  Strings absent = environment.unversioned;
  std::erase_if(absent, [&](const auto& path) { return context.has_path(path); });
  append(trial.notes, advice_on(trial.report, environment, map.setup(), absent));
  return trial;
}

}  // namespace handoff::judge
