#include "check/check.hpp"

#include <algorithm>
#include <atomic>

#include "check/plan.hpp"
#include "judge/local_judge.hpp"
#include "judge/protection.hpp"
#include "judge/repository_environment.hpp"
#include "projects/letter_case.hpp"
#include "projects/open_repository.hpp"
#include "runners/runner.hpp"
#include "sys/error.hpp"
#include "sys/parallel.hpp"

namespace handoff::check {
namespace {

Graph chosen_graph(Graph graph, const CheckRequest& request) {
  Strings named = request.only;
  append(named, request.accept);
  for (const auto& id : named) {
    if (!has(graph.handoff_ids(), id))
      throw UsageError("unknown handoff '" + id + "'", suggest(id, graph.handoff_ids()));
  }
  if (!request.accept.empty() && request.trust.empty())
    throw UsageError("--accept goes with --trust");
  if (!request.suite && graph.handoffs.empty()) {
    throw UsageError("with no handoffs and no suite there is nothing to check",
                     "Leave out --no-suite, or declare [[handoffs]] in handoff.toml.");
  }
  if (!request.only.empty())
    std::erase_if(graph.handoffs,
                  [&](const Handoff& handoff) { return !has(request.only, handoff.id); });
  return graph;
}

Score judge_plan(judge::LocalJudge& judge, const Graph& graph, std::vector<Checkpoint> checkpoints,
                 const CheckRequest& request) {
  const Strings checkers = graph.checkers();
  const Strings& suite = judge.environment().settings.suite;
  const bool with_suite = request.suite && request.only.empty();
  const TreeId last_tree = checkpoints.back().tree;
  std::atomic<std::size_t> done = 0;
  const auto report_progress = [&](std::size_t count) {
    request.progress("trees judged", count, checkpoints.size());
  };

  // The last tree goes first and alone: it shows whether the runner works at all.
  report_progress(0);
  const judge::SuiteAnswer last =
      with_suite ? judge::ask_suite(judge, last_tree, suite, checkers)
                 : judge::SuiteAnswer{.checkers = judge::ask_checkers(judge, last_tree, checkers)};
  sys::parallel_for(checkpoints.size(), judge.environment().jobs, [&](std::size_t index) {
    Checkpoint& each = checkpoints[index];
    each.states = each.tree == last_tree
                      ? states_of(graph, last.checkers)
                      : states_of(graph, judge::ask_checkers(judge, each.tree, checkers));
    report_progress(++done);
  });
  Score score = score_handoffs(graph, std::move(checkpoints), last.checkers);
  if (with_suite) score.suite = score_suite(last.suite, suite, {});
  return score;
}

/// Finds where each open handoff last broke, and repeats both sides of that before it says so.
void find_breakages(judge::Judge& judge, const Graph& graph, const TreeId& origin, Score& score) {
  const Strings checkers = graph.checkers();
  std::map<std::string, TestReport> repeats;
  const auto passes_again = [&](const Handoff& handoff, const TreeId& tree) {
    if (!repeats.contains(tree)) repeats[tree] = judge::ask_checkers(judge, tree, checkers, true);
    return state_of(handoff, repeats[tree]).integrated;
  };
  for (auto& scored : score.handoffs) {
    if (scored.trajectory.closed()) continue;
    std::size_t index = scored.states.size() - 1;
    while (index > 0 && !scored.states[index - 1].integrated) --index;
    if (index == 0 &&
        (origin.empty() ||
         !state_of(scored.handoff, judge::ask_checkers(judge, origin, checkers)).integrated))
      continue;
    const TreeId& before = index == 0 ? origin : score.checkpoints[index - 1].tree;
    scored.breakage = {index, passes_again(scored.handoff, before) &&
                                  !passes_again(scored.handoff, score.checkpoints[index].tree)};
  }
}

/// Judges the last tree again, with the trusted revision's protected files in place of its own.
void apply_trust(judge::LocalJudge& judge, const Graph& graph, const TreeId& trusted_tree,
                 const Strings& accepted, Score& score) {
  const judge::TestEnvironment& environment = judge.environment();
  const judge::Protection protection(environment.store, trusted_tree, environment.settings, graph,
                                     judge::Protection::Reach::checkers);
  const TreeId& tree = score.checkpoints.back().tree;
  const judge::Protection::Applied guarded = protection.apply(tree);
  score.overridden = guarded.overridden;
  score.edited_checkers = protection.edited_checkers(tree);
  if (guarded.tree == tree) return;

  const TestReport report = judge::ask_checkers(judge, guarded.tree, graph.checkers());
  for (auto& scored : score.handoffs) {
    auto failing = report.failing(scored.handoff.integrated);
    if (!scored.trajectory.closed() || failing.empty()) continue;
    scored.contract_changed = true;
    scored.accepted = has(accepted, scored.handoff.id);
    scored.failing = std::move(failing);
  }
}

/// The runner's own command where the failing tree is the one on disk, and otherwise ours.
std::string reproduction(const HandoffScore& scored, const CheckRequest& request,
                         const judge::TestEnvironment& environment) {
  const bool on_disk =
      request.revision.empty() && request.merge.empty() && !scored.contract_changed;
  if (on_disk && !scored.failing.empty()) {
    if (auto command = runners::command_for(environment.settings, scored.failing.front().id))
      return judge::activation_of(environment) + *command;
  }
  Strings words{"handoff", "check"};
  const std::size_t dots = request.revision.find("..");
  const std::string revision =
      dots == std::string::npos ? request.revision : request.revision.substr(dots + 2);
  if (!request.revision.empty()) words.push_back(revision.empty() ? "HEAD" : revision);
  if (!request.merge.empty()) words.emplace_back("--merge");
  append(words, request.merge);
  if (!request.trust.empty()) words.insert(words.end(), {"--trust", request.trust});
  if (!request.config.empty())
    words.insert(words.end(), {"--config", fs::absolute(request.config)});
  if (!request.options.sandbox) words.insert(words.end(), {"--sandbox", "off"});
  words.insert(words.end(), {"--only", scored.handoff.id});
  return shell_join(words);
}

/// A slip of the pen that fails nothing would otherwise go unseen.
void note_stray_names(const judge::TestEnvironment& environment, const Graph& graph, Score& score) {
  Strings paths = graph.staffed_paths();
  append(paths, environment.settings.protect);
  Strings stray = projects::naming_nothing(paths, environment.store, score.checkpoints.back().tree);
  for (const auto& scored : score.handoffs) {
    for (const auto& test : scored.failing) {
      if (scored.resolved() && !scored.contract_changed && test.outcome == Outcome::missing)
        stray.push_back(test.id);
    }
  }
  if (!stray.empty())
    score.notes.push_back("The configuration names what is not in this tree: " +
                          head(join(distinct(stray), ", "), 400));
}

/// A test runs many units, so one mistake opens many handoffs. This tells where to look first.
Strings changed_units(const projects::OpenRepository& project, const CheckRequest& request,
                      const Graph& graph, const CheckPlan& plan) {
  const git::Store& store = project.repository().store();
  TreeId before = request.trust.empty() ? plan.origin : project.trusted_tree();
  if (const auto head = store.find_commit("HEAD");
      head && before.empty() && request.revision.empty())
    before = store.tree_of(*head);
  if (before.empty() || graph.handoffs.empty()) return {};
  return graph.owners_of(git::paths_of(store.changes(before, plan.checkpoints.back().tree)));
}

}  // namespace

bool CheckResult::holds() const {
  return conflicts.empty() && score.adpr().value_or(1) >= min_adpr &&
         (!score.suite || score.suite->holds());
}

CheckResult check(const CheckRequest& request) {
  git::require_git();
  const projects::OpenRepository project(request.config, request.trust);
  const CheckPlan plan = plan_check(project.repository(), request, project.config().tests.keep);
  const Config config = project.config_for({plan.checkpoints.back().tree});
  const Graph graph = chosen_graph(config.graph, request);
  judge::LocalJudge judge(
      judge::repository_environment(project.repository(), config, plan.checkpoints.back().tree,
                                    request.options),
      request.options);

  Score score = judge_plan(judge, graph, plan.checkpoints, request);
  find_breakages(judge, graph, plan.origin, score);
  if (!request.trust.empty())
    apply_trust(judge, graph, project.trusted_tree(), request.accept, score);
  for (auto& scored : score.handoffs) {
    if (!scored.resolved()) scored.reproduce = reproduction(scored, request, judge.environment());
  }
  const Strings changed = score.resolved() < score.handoffs.size()
                              ? changed_units(project, request, graph, plan)
                              : Strings{};
  score.notes = judge.notes();
  note_stray_names(judge.environment(), graph, score);
  score.test_runs = judge.test_runs();
  return {std::move(score),
          plan.conflicts,
          request.min_adpr,
          judge.environment().settings.runner,
          std::string(to_string(judge.environment().sandbox.isolation)),
          judge.has_recalled(plan.checkpoints.back().tree),
          changed};
}

}  // namespace handoff::check
