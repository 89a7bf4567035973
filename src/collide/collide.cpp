#include "collide/collide.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "merges/fleet_judge.hpp"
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

merges::Candidates candidates_of(const git::Repository& repository, const CollideRequest& request) {
  const bool is_written = !request.new_branch.empty();
  merges::Candidates found =
      merges::find_candidates(repository, request.branches, request.base,
                              is_written ? merges::Scope::tracked_files : merges::Scope::all_files);
  if (found.candidates.empty())
    throw UsageError("no worktree has anything that " + found.base_name + " lacks",
                     "Name the branches or patch files: handoff collide BRANCH...");
  for (const auto& candidate : found.candidates) {
    if (is_written) require_plain_files(repository.store(), candidate);
  }
  return found;
}

PairStudy study_of(merges::FleetJudge& judge, const std::vector<Group>& pairs,
                   const Progress& progress) {
  merges::MergeSet& set = judge.set();
  merges::Mined all{.candidates = set.size() * (set.size() - 1) / 2};
  for (const auto& pair : pairs)
    all.pairs.push_back(
        {set.names(pair), {set.tree_of({pair[0]}), set.tree_of({pair[1]})}, set.tree_of(pair)});
  return pairs.empty() ? PairStudy{all.candidates} : study_pairs(judge.judge(), all, progress);
}

}  // namespace

CollideResult collide(const CollideRequest& request) {
  git::require_git();
  const projects::OpenRepository project(request.config);
  const git::Repository& repository = project.repository();
  if (!request.new_branch.empty()) require_new_branch(repository.store(), request.new_branch);
  merges::FleetJudge judge(repository, candidates_of(repository, request),
                           {.config = request.config,
                            .policy = {.accepted = request.accept, .narrow_runs = Reuse::results},
                            .judge = request.options,
                            .progress = request.progress});
  merges::MergeSet& set = judge.set();
  std::vector<Group> pairs = request.pairs ? merges::merging_pairs(set) : std::vector<Group>{};
  std::erase_if(pairs, [&](const Group& pair) {
    return !set.merges(pair) || set.has_landed(pair[0]) || set.has_landed(pair[1]);
  });
  std::vector<Group> planned = merges::cover_with_batches(set);
  if (request.each || request.pairs)
    std::ranges::copy(merges::merging_singles(set), std::back_inserter(planned));
  std::ranges::copy(pairs, std::back_inserter(planned));
  judge.examine(planned);

  CollideResult result;
  if (request.pairs) result.study = study_of(judge, pairs, request.progress);
  result.fleet = judge.decide();
  if (!request.new_branch.empty() && !judge.landable().empty()) {
    repository.set_branch(request.new_branch, set.merged(judge.landable()).commit, {});
    result.written_branch = request.new_branch;
  }
  return result;
}

}  // namespace handoff::collide
