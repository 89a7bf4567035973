#include "check/plan.hpp"

#include "merges/candidates.hpp"
#include "merges/commit_range.hpp"
#include "snapshot/working_tree.hpp"
#include "sys/error.hpp"

namespace handoff::check {
namespace {

CheckPlan plan_merges(const git::Store& store, const std::string& start, const Strings& branches) {
  const CommitId first = store.commit_of(start);
  CommitId head = first;
  CheckPlan plan{.origin = store.tree_of(head)};
  for (const auto& branch : branches) {
    const CommitId theirs = store.commit_of(branch);
    git::Merge merge = store.merge(head, theirs);
    if (merge.tree.empty()) {
      plan.conflicts.push_back({branch, std::move(merge.conflicts)});
      continue;
    }
    if (TreeId alone = head == first ? merge.tree : store.merge(first, theirs).tree; !alone.empty())
      plan.parts.push_back(std::move(alone));
    head = store.commit(merge.tree, {head, theirs}, "Merge " + branch);
    plan.checkpoints.push_back({.tree = merge.tree, .label = "merge " + branch});
  }
  if (plan.checkpoints.empty()) plan.checkpoints = {merges::checkpoint_at(store, head)};
  plan.head = head;
  return plan;
}

}  // namespace

CheckPlan plan_check(const git::Repository& repository, const CheckRequest& request) {
  const git::Store& store = repository.store();
  const bool is_range = contains(request.revision, "..");
  if (is_range && !request.merge.empty())
    throw UsageError("--merge starts from one revision, not from a range");
  if (is_range) {
    auto [checkpoints, origin] = merges::commit_range(store, request.revision);
    const CommitId head = checkpoints.back().commit;
    return {.checkpoints = std::move(checkpoints), .origin = std::move(origin), .head = head};
  }
  if (!request.merge.empty())
    return plan_merges(store, request.revision.empty() ? "HEAD" : request.revision, request.merge);
  if (!request.revision.empty()) {
    const CommitId head = store.commit_of(request.revision);
    return {.checkpoints = {merges::checkpoint_at(store, head)}, .head = head};
  }
  CheckPlan plan{
      .checkpoints = {{.tree = snapshot::working_tree(repository, {}), .label = "working tree"}},
      .head = store.find_commit("HEAD").value_or(CommitId())};
  if (Strings paths = merges::unresolved_conflicts(repository); !paths.empty())
    plan.conflicts.push_back({"This worktree", std::move(paths)});
  return plan;
}

}  // namespace handoff::check
