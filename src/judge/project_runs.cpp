#include "judge/project_runs.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "runners/diagnostics.hpp"
#include "runners/python.hpp"
#include "runners/trace_file.hpp"
#include "sys/hash.hpp"
#include "sys/write_guard.hpp"

namespace handoff::judge {
namespace {

Strings below(const std::string& root, const Strings& paths) {
  if (root == ".") return paths;
  Strings inner;
  for (const auto& path : paths) {
    if (is_within(path, root)) inner.push_back(below_root(root, path));
  }
  return inner;
}

/// The `build` command's failure, if it has one.
std::optional<Fault> run_build(runners::RunContext& context) {
  const sys::Exit exit = context.run(
      {.script = context.settings.build, .runs_tests = false, .scope = runners::start_scope});
  if (exit.ok()) return std::nullopt;
  if (exit.could_not_start()) {
    throw runners::RunnerUnavailable("the build did not start: " + runners::last_words(exit),
                                     "Install what `" + context.settings.build + "` needs.");
  }
  return Fault{".", exit.ending == sys::Ending::exited ? Outcome::unloadable : Outcome::timed_out,
               "The build failed.\n" + runners::last_words(exit)};
}

/// A tool that we chose to run, and that gives up over its settings, has checked nothing.
void require_a_verdict(const Project& check, const TestReport& report) {
  if (!check.is_optional) return;
  const bool is_django = contains(check.settings.command, "manage.py");
  const bool is_of_python = has(Strings{"check:mypy", "check:ruff"}, name_of(check.id));
  for (const auto& [id, result] : report.tests()) {
    const std::string& text = result.message;
    const bool crashed =
        is_django && contains(text, "  File \"") && !contains(text, "db.migrations");
    const bool refused = is_of_python && first_line(text).ends_with(" exited with 2.") &&
                         runners::diagnostics_in(text, true).empty();
    // A list of findings shows only the first line, and a tool gives its reason last.
    if (crashed || refused)
      throw runners::RunnerUnavailable(first_line(text) + " " +
                                       trim(split(trim(text), '\n').back()));
  }
}

}  // namespace

sys::Environment variables_of(const Project& project, sys::Environment shared, const Path& top,
                              const std::vector<packages::Installed>& installed,
                              const sys::Relocation& relocation) {
  sys::override_with(shared, project.variables);
  if (runners::runner_of(project.settings).language == Language::javascript ||
      project.settings.runner == "command") {
    Path folder = top;
    sys::prepend_path(shared, "PATH", folder / "node_modules/.bin");
    for (const auto& name : project.root == "." ? Strings{} : split(project.root, '/'))
      sys::prepend_path(shared, "PATH", (folder /= name) / "node_modules/.bin");
  }
  for (const auto& each : installed) {
    if (!is_within(project.root, each.root) ||
        (!each.members.empty() && !has(each.members, project.root)))
      continue;
    sys::override_with(shared, each.env);
    if (each.env.contains("VIRTUAL_ENV"))
      sys::prepend_path(shared, "PATH", each.env.at("VIRTUAL_ENV") + "/bin");
  }
  for (const auto& [name, value] : project.settings.env) {
    // One for all projects has been set already, under these additions.
    if (name != "PATH" || !contains(shared[name], relocation.of(value))) shared[name] = value;
  }
  for (const auto& each : installed) {
    for (const auto& folder : is_within(project.root, each.root) ? each.sources : Strings{})
      sys::prepend_path(shared, "PYTHONPATH", top / folder);
  }
  relocation.apply_to(shared);
  return shared;
}

runners::RunContext context_of(const Project& project, const runners::RunContext& tree,
                               const std::vector<packages::Installed>& installed) {
  runners::RunContext context{.settings = project.settings,
                              .files = below(project.root, tree.files),
                              .supplied = below(project.root, tree.supplied),
                              .tree = tree.tree,
                              .top = tree.top,
                              .left_out = below(project.root, project.left_out),
                              .io = tree.io,
                              .build = tree.build,
                              .sandbox = tree.sandbox,
                              .relocation = tree.relocation,
                              .views = tree.views,
                              .checkouts = tree.checkouts,
                              .traces = tree.traces,
                              .worker = tree.worker};
  TestSettings& settings = context.settings;
  settings.suite = own_suite(project).selectors;
  settings.reports = below(project.root, settings.reports);
  context.sandbox.env =
      variables_of(project, tree.sandbox.env, tree.top, installed, tree.relocation);
  if (context.sandbox.isolation != sys::Isolation::container)
    settings.command = runners::with_installed_python(settings.command, context.sandbox.env, false);
  if (tree.go_cache_mount && (settings.runner == "go" || settings.runner == "command"))
    context.sandbox.mounts.push_back(*tree.go_cache_mount);
  if (project.root == ".") return context;

  context.tree = {tree.tree.host / project.root, tree.tree.inside / project.root};
  // The other runners' output is keyed by content, and is better shared.
  if (settings.runner == "ctest") {
    const std::string name = sys::short_hash(project.root);
    context.build = {tree.build.host / name, tree.build.inside / name};
    fs::create_directories(context.build.host);
  }
  return context;
}

ProjectRuns::ProjectRuns(runners::RunContext& tree, const codegraph::ProjectMap& map,
                         std::vector<packages::Installed> installed, KeptOutput& kept,
                         InputTracker* tracker)
    : tree_(&tree), map_(&map), installed_(std::move(installed)), kept_(&kept), tracker_(tracker) {}

TestReport ProjectRuns::run(const Selection& selection, bool with_checks) {
  const Setup& setup = map_->setup();
  is_whole_ = selection.everything();
  for (const auto& project : setup.projects) {
    if (project.obstacle.empty() && part_for(project, selection, *map_)) build_for(project);
  }
  for (const auto& project : setup.projects) {
    if (const auto part = part_for(project, selection, *map_)) {
      run_one(project, *part);
      has_run_tests_ = true;
    }
  }
  if (!unavailable_.empty() && unavailable_.size() == setup.projects.size())
    throw runners::RunnerUnavailable(unavailable_.front());
  // They go last, since a type checker may write files.
  for (const auto& check : with_checks ? setup.checks : std::vector<Project>{}) {
    if (!part_for(check, selection, *map_)) continue;
    if (!done_.contains(check.id) && is_built(check.id)) {
      report_.add({check.id, Outcome::passed});
    } else {
      run_one(check, {});
    }
  }
  return std::move(report_);
}

bool ProjectRuns::is_built(const std::string& id) {
  if (!kept_->has_output_of(id)) return false;
  if (tracker_ != nullptr) tracker_->note_gap();
  return true;
}

void ProjectRuns::build_for(const Project& project) {
  for (const auto& id : project.needs) {
    const Project* build = map_->setup().find(id);
    if (build == nullptr || done_.contains(id) || is_built(id)) continue;
    if (run_one(*build, {}) && report_.passed(id) && !has_run_tests_)
      kept_->add_for_repeats(*build);
  }
}

bool ProjectRuns::run_one(const Project& project, const Selection& part) {
  if (!done_.insert(project.id).second) return false;
  build_for(project);
  if (const auto known = tracker_ != nullptr ? tracker_->recall(project) : std::nullopt) {
    report_.merge(*known);
    return false;
  }
  const auto began = std::chrono::steady_clock::now();
  runners::RunContext context = context_of(project, *tree_, installed_);
  TestSettings& settings = context.settings;
  settings.timeout = std::min(settings.timeout, tree_->settings.timeout);
  // A question's own limit is for all projects together.
  const Seconds left = tree_->settings.process_timeout - (began - began_);
  settings.process_timeout = std::min(settings.process_timeout, std::max(left, Seconds(0.1)));
  if (tracker_ != nullptr) tracker_->prepare(project, context);
  TestReport own;
  TestReport full;
  try {
    own = build_and_run(project, context, part);
    if (tracker_ != nullptr) tracker_->add_reused(project, context, own);
    if (context.traces) runners::take_trace(context, project.root, trace_);
    full = with_full_ids(is_whole_ && !part.everything() ? within_suite(own, part) : own, project,
                         map_->setup().projects.size() == 1);
  } catch (const runners::RunnerUnavailable& error) {
    if (is_essential(project)) throw;
    full = report_unavailable(project, error);
    // It may start the next time, and then that has to be heard.
    context.disturbed = !project.is_optional && project.obstacle.empty();
  }
  if (tracker_ != nullptr)
    tracker_->record(project, context, own, full, std::chrono::steady_clock::now() - began);
  report_.merge(full);
  if (context.accesses && sys::is_guarded(context.sandbox))
    (tree_->accesses ? *tree_->accesses : tree_->accesses.emplace()).add(*context.accesses);
  if (!is_check(project.id)) tree_->test_runs += context.test_runs;
  tree_->killed = tree_->killed || context.killed;
  tree_->disturbed = tree_->disturbed || context.disturbed;
  return true;
}

TestReport ProjectRuns::build_and_run(const Project& project, runners::RunContext& context,
                                      const Selection& part) {
  if (!project.obstacle.empty())
    throw runners::RunnerUnavailable("the project in " + project.root + " was not run",
                                     project.obstacle);
  TestReport report;
  if (!context.settings.build.empty()) {
    const std::optional<Fault> failure = run_build(context);
    kept_->add_incremental(project);
    if (failure) {
      report.add_fault(*failure);
      return report;
    }
  }
  report = runners::runner_of(context.settings).run(context, part);
  require_a_verdict(project, report);
  return report;
}

TestReport ProjectRuns::report_unavailable(const Project& project,
                                           const runners::RunnerUnavailable& error) {
  if (!is_check(project.id)) unavailable_.push_back(error);
  TestReport report;
  report.add_fault({project.id, project.is_optional ? Outcome::skipped : Outcome::missing,
                    trim(std::string(error.what()) + "\n" + error.remedy()),
                    project.settings.runner == "command" ? "" : project.root});
  return report;
}

}  // namespace handoff::judge
