#include "check/plan.hpp"

#include "merges/commit_range.hpp"
#include "snapshot/working_tree.hpp"
#include "sys/error.hpp"

namespace handoff::check {
namespace {

CheckPlan plan_merges(const git::Store& store, const std::string& start, const Strings& branches) {
  CommitId head = store.commit_of(start);
  CheckPlan plan{.origin = store.tree_of(head)};
  for (const auto& branch : branches) {
    const CommitId theirs = store.commit_of(branch);
    git::Merge merge = store.merge(head, theirs);
    if (merge.tree.empty()) {
      plan.conflicts.push_back({branch, std::move(merge.conflicts)});
      continue;
    }
    head = store.commit(merge.tree, {head, theirs}, "Merge " + branch);
    plan.checkpoints.push_back({.tree = merge.tree, .label = "merge " + branch});
  }
  if (plan.checkpoints.empty()) plan.checkpoints = {merges::checkpoint_at(store, head)};
  return plan;
}

}  // namespace

CheckPlan plan_check(const git::Repository& repository, const CheckRequest& request,
                     const Strings& keep) {
  const git::Store& store = repository.store();
  const bool is_range = contains(request.revision, "..");
  if (is_range && !request.merge.empty())
    throw UsageError("--merge starts from one revision, not from a range");
  if (is_range) {
    auto [checkpoints, origin] = merges::commit_range(store, request.revision);
    return {std::move(checkpoints), std::move(origin)};
  }
  if (!request.merge.empty())
    return plan_merges(store, request.revision.empty() ? "HEAD" : request.revision, request.merge);
  if (!request.revision.empty())
    return {{merges::checkpoint_at(store, store.commit_of(request.revision))}};
  return {{{.tree = snapshot::working_tree(repository, keep), .label = "working tree"}}};
}

}  // namespace handoff::check
