#include "collide/collide.hpp"

#include <array>

#include "collide/verdicts.hpp"
#include "core/paths.hpp"
#include "core/score.hpp"
#include "judge/local_judge.hpp"
#include "judge/repository_environment.hpp"
#include "merges/landable.hpp"
#include "projects/open_repository.hpp"
#include "sys/error.hpp"

namespace handoff::collide {
namespace {

using merges::Group;

void require_new_branch(const git::Store& store, const std::string& name) {
  if (!git::can_name_a_branch(name)) throw UsageError("'" + name + "' cannot name a branch");
  for (const auto& branch : store.branches()) {
    if (is_within(branch, name) || is_within(name, branch))
      throw UsageError("the branch " + branch + " exists",
                       "Choose another name: collide never moves a branch.");
  }
}

/// Edits inside a submodule are tested as plain files, and must not land as such.
void require_plain_files(const git::Store& store, const merges::Candidate& candidate) {
  if (candidate.uncommitted.empty()) return;
  for (const auto& was : store.changes(candidate.commit, candidate.head)) {
    if (was.mode == git::submodule_mode) {
      throw UsageError(candidate.name + " has uncommitted changes to the submodule " + was.path,
                       "Commit them there, and run this again.");
    }
  }
}

/// A suite in which nothing ever passes is the machine's fault, and no branch's.
void require_a_passing_test(regression::Comparison& comparison, const std::vector<TreeId>& trees) {
  const TreeId& base = comparison.baseline().tree;
  const auto has_a_pass = [&](const TreeId& tree) {
    return !passing_tests(comparison.first_run(tree), {}).empty();
  };
  if (trees.empty() || has_a_pass(base) || std::ranges::any_of(trees, has_a_pass)) return;
  throw EnvironmentError(comparison.read({base}, regression::Comparison::Probe::whole, 0)
                             .findings.at(".")
                             .test.message,
                         "Get `handoff check` to run the tests first.");
}

regression::Work work_of(const merges::Candidates& found, merges::MergeSet& set,
                         const std::vector<Group>& batches) {
  regression::Work work;
  for (const auto& batch : batches) work.trees.push_back(set.tree_of(batch));
  for (const auto& candidate : found.candidates) work.checkouts.push_back(candidate.worktree);
  return work;
}

}  // namespace

std::string_view to_string(Standing standing) {
  constexpr std::array<std::string_view, 6> names{"ok",       "conflict",      "fails-alone",
                                                  "collides", "needs-partner", "inconclusive"};
  return names.at(static_cast<std::size_t>(standing));
}

Findings CollideResult::plain_findings() const {
  Findings plain;
  for (const auto& each : findings) plain.push_back(each.finding);
  return plain;
}

CollideResult collide(const CollideRequest& request) {
  git::require_git();
  const projects::OpenRepository project(request.config);
  const git::Store& store = project.repository().store();
  if (!request.new_branch.empty()) require_new_branch(store, request.new_branch);
  const merges::Candidates found = merges::find_candidates(
      project.repository(), request.branches, request.base,
      request.new_branch.empty() ? merges::Untracked::included : merges::Untracked::left_out);
  std::vector<merges::MergeSet::Member> members;
  for (const auto& candidate : found.candidates) {
    if (!request.new_branch.empty()) require_plain_files(store, candidate);
    members.push_back({candidate.name, candidate.commit, candidate.conflicts});
  }
  merges::MergeSet set(store, found.base, std::move(members));

  const std::vector<Group> singles = merges::merging_singles(set);
  std::vector<Group> pairs = request.pairs ? merges::merging_pairs(set) : std::vector<Group>{};
  std::erase_if(pairs, [&](const Group& pair) { return !set.merges(pair); });
  const std::vector<Group> batches = merges::cover_with_batches(set);
  std::vector<Group> planned = batches;
  if (request.each || request.pairs) planned.insert(planned.end(), singles.begin(), singles.end());
  if (request.pairs) planned.insert(planned.end(), pairs.begin(), pairs.end());

  const regression::Work work = work_of(found, set, batches);
  const regression::Baseline baseline =
      regression::open_baseline(project.repository(), set.tree_of({}), work, request.config);
  regression::require_acceptable(request.accept, baseline.config.graph);
  judge::LocalJudge judge(judge::repository_environment(project.repository(), baseline.config,
                                                        baseline.tree, request.options),
                          request.options);
  const TestSettings& settings = judge.environment().settings;
  request.progress("trees tested", 0, planned.size());
  regression::Comparison comparison(judge, store, baseline, {.accepted = request.accept},
                                    work.trees.empty() ? baseline.tree : work.trees.front());
  merges::Bisector bisector(set, comparison);

  std::set<TreeId> untested;
  for (const auto& group : planned) untested.insert(set.tree_of(group));
  untested.erase(baseline.tree);
  comparison.run_ahead({untested.begin(), untested.end()}, judge.environment().jobs,
                       request.progress);
  require_a_passing_test(comparison, work.trees);
  for (std::size_t index = 0; index < planned.size(); ++index) {
    request.progress("trees whose failures are explained", index, planned.size());
    bisector.examine(planned[index]);
  }
  const Group landable = merges::find_landable(set, bisector, batches);

  CollideResult result = give_verdicts(found, set, bisector, landable, settings);
  if (request.pairs) {
    merges::Mined all{.candidates = set.size() * (set.size() - 1) / 2};
    for (const auto& pair : pairs)
      all.pairs.push_back(
          {set.names(pair), {set.tree_of({pair[0]}), set.tree_of({pair[1]})}, set.tree_of(pair)});
    result.study = study_pairs(judge, all, request.progress);
  }
  result.notes = found.notes;
  append(result.notes, baseline.notes);
  append(result.notes, judge.notes());
  for (const auto& driver : project.repository().merge_drivers())
    result.notes.push_back("Merges may use your driver, " + driver +
                           ". Its output is what was tested.");
  if (!request.new_branch.empty() && !landable.empty()) {
    project.repository().set_branch(request.new_branch, set.merged(landable).commit, {});
    result.written_branch = request.new_branch;
  }
  result.test_runs = judge.test_runs();
  result.suite_runs = judge.runs_of({settings.suite});
  return result;
}

}  // namespace handoff::collide
