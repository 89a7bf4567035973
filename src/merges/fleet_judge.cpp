#include "merges/fleet_judge.hpp"

#include <algorithm>

#include "core/score.hpp"
#include "judge/repository_environment.hpp"
#include "merges/earlier_landings.hpp"
#include "merges/verdicts.hpp"
#include "sys/error.hpp"

namespace handoff::merges {
namespace {

std::vector<MergeSet::Member> members_of(const Candidates& found) {
  std::vector<MergeSet::Member> members;
  for (const auto& each : found.candidates)
    members.push_back({each.name, each.commit, each.conflicts, each.is_required});
  return members;
}

/// A suite in which nothing ever passes is the machine's fault, and no branch's.
void require_a_passing_test(regression::Comparison& comparison, const std::vector<TreeId>& trees) {
  const TreeId& base = comparison.baseline().tree;
  const auto has_a_pass = [&](const TreeId& tree) {
    return !passing_tests(comparison.runs().first(tree), {}).empty();
  };
  if (has_a_pass(base) || std::ranges::any_of(trees, has_a_pass)) return;
  throw EnvironmentError(
      comparison.read({base}, regression::Probe::whole, 0).findings.at(".").test.message,
      "Get `handoff check` to run the tests first.");
}

/// A branch's worktree is its author's, even if the branch was named and not the folder.
std::vector<Path> worktrees_of(const git::Repository& repository, const Candidates& found) {
  std::vector<Path> paths;
  for (const auto& worktree : repository.worktrees()) {
    const auto is_its = [&](const Candidate& each) {
      return each.worktree == worktree.path || (!worktree.is_main && each.name == worktree.branch);
    };
    if (std::ranges::any_of(found.candidates, is_its)) paths.push_back(worktree.path);
  }
  return paths;
}

}  // namespace

FleetJudge::FleetJudge(const git::Repository& repository, Candidates found, FleetOptions options)
    : repository_(&repository),
      found_(std::move(found)),
      options_(std::move(options)),
      onto_(recall_landings(repository.store(), found_)),
      set_(repository.store(), onto_, members_of(found_)),
      bisector_(set_, [this](const Group& first) -> regression::Comparison& {
        start({first});
        return *comparison_;
      }) {}

void FleetJudge::start(const std::vector<Group>& groups) {
  if (comparison_) return;
  regression::Work work = options_.work;
  for (const auto& group : groups) work.trees.push_back(set_.tree_of(group));
  std::ranges::copy(worktrees_of(*repository_, found_), std::back_inserter(work.checkouts));
  const regression::Baseline baseline =
      regression::open_baseline(*repository_, set_.tree_of({}), work, options_.config);
  regression::require_acceptable(options_.policy.accepted, baseline.config.graph);
  judge_.emplace(judge::repository_environment(*repository_, baseline.config, baseline.tree,
                                               options_.judge, work.trees),
                 options_.judge);
  options_.policy.jobs = judge_->environment().jobs;
  options_.progress("trees tested", 0, groups.size());
  comparison_.emplace(*judge_, set_.store(), baseline, options_.policy, work.trees.front());
  comparison_->runs().first_ahead(work.trees, options_.progress);
  require_a_passing_test(*comparison_, work.trees);
}

void FleetJudge::examine(const std::vector<Group>& groups) {
  std::vector<Group> changed = groups;
  std::erase_if(changed, [&](const Group& each) { return set_.tree_of(each) == set_.tree_of({}); });
  if (changed.empty()) return;
  start(changed);
  for (std::size_t index = 0; index < changed.size(); ++index) {
    options_.progress("trees whose failures are explained", index, changed.size());
    bisector_.examine(changed[index]);
  }
}

Notices FleetJudge::notices() {
  return {
      found_, onto_, set_,
      judge_ ? codegraph::ProjectMap(judge_->setup_of(set_.tree_of({}))).test_files() : Strings{}};
}

Fleet FleetJudge::decide() {
  Relations relations = textual_relations(set_);
  for (const auto& [member, notice] : refusals_) relations.push_back({{member}});
  const Landable landable = find_landable(set_, bisector_, std::move(relations));
  landable_ = landable.group;
  std::erase_if(landable_, [&](std::size_t member) { return set_.has_landed(member); });

  Fleet fleet = give_verdicts(found_, set_, bisector_, landable, notices());
  for (const auto& [member, notice] : refusals_) {
    fleet.branches.at(member).verdict = Standing::refused;
    fleet.branches.at(member).notice = notice;
  }
  fleet.notes = found_.notes;
  if (!fleet.is_largest)
    fleet.notes.emplace_back("This set passes, but it is not proven to be the largest that does.");
  if (!judge_) return fleet;
  append(fleet.notes, comparison_->baseline().notes);
  append(fleet.notes, judge_->notes());
  for (const auto& driver : repository_->merge_drivers())
    fleet.notes.push_back("Merges may use your driver, " + driver +
                          ". Its output is what was tested.");
  fleet.test_runs = judge_->test_runs();
  fleet.suite_runs = judge_->runs_of({judge_->suite()});
  return fleet;
}

std::vector<Collision> FleetJudge::collisions_of(std::size_t member) {
  Group group{member};
  for (const std::size_t other : everyone(set_.size())) {
    if (set_.merges(with(group, other))) group = with(group, other);
  }
  std::vector<Collision> found;
  if (!set_.merges(group) || set_.has_landed(member) ||
      set_.tree_of(group) == set_.tree_of({member}))
    return found;
  bisector_.examine_part_of(member, group);
  for (const auto& [members, cause] : bisector_.causes()) {
    if (members.size() > 1 && holds(members, member))
      found.push_back({set_.names(members), tests_of(cause.listed()), cause.tally, cause.controls,
                       set_.names({member}).front(), notices().of_failure(member, members, cause)});
  }
  return found;
}

}  // namespace handoff::merges
