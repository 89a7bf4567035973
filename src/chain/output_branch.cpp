#include "chain/output_branch.hpp"

#include "sys/error.hpp"

namespace handoff::chain {
namespace {

constexpr std::size_t longest_subject = 72;

std::string message_for(const std::string& request) {
  const std::string subject = first_line(request);
  return subject.size() <= longest_subject
             ? trim(subject + "\n\n" + trim(request.substr(subject.size())))
             : head(subject, longest_subject - 3) + "\n\n" + request;
}

}  // namespace

OutputBranch::OutputBranch(const git::Repository& repository, std::string name,
                           const std::string& stem, const std::string& base)
    : repository_(&repository), name_(std::move(name)) {
  const git::Store& store = repository.store();
  const Strings branches = store.branches();
  if (name_.empty()) {
    const std::string wanted = (has(branches, "handoff") ? "handoff-" : "handoff/");
    const std::string own = replace_all(stem, " ", "-");
    name_ = unused_name(wanted + (git::can_name_a_branch(own) ? own : "chain"), branches);
  }
  if (!git::can_name_a_branch(name_)) throw UsageError("'" + name_ + "' cannot name a branch");
  exists_ = has(branches, name_);
  for (const auto& other : branches) {
    if ((other == name_ && base.empty()) || other.starts_with(name_ + "/") ||
        name_.starts_with(other + "/"))
      throw UsageError("the branch " + other + " exists",
                       "Choose another --branch, or add --resume.");
  }
  tip_ = store.commit_of(exists_ ? "refs/heads/" + name_ : base.empty() ? "HEAD" : base);
  require_not_checked_out();
}

/// To move it would leave that checkout's files behind.
void OutputBranch::require_not_checked_out() const {
  for (const auto& worktree : repository_->worktrees()) {
    if (worktree.branch == name_) {
      throw EnvironmentError(name_ + " is checked out in " + worktree.path.string(),
                             "Switch to another branch there, and add --resume.");
    }
  }
}

bool OutputBranch::holds(const CommitId& commit) const {
  return repository_->store().is_ancestor(commit, tip_);
}

bool OutputBranch::has_tree_of(const CommitId& commit) const {
  return repository_->store().tree_of(commit) == repository_->store().tree_of(tip_);
}

CommitId OutputBranch::start_state() const {
  return repository_->store().commit(repository_->store().tree_of(tip_), {}, "Base");
}

std::string OutputBranch::patch_to(const TreeId& tree) const {
  return repository_->store().exact_patch(tip_, tree);
}

CommitId OutputBranch::commit(const TreeId& tree, const std::string& request) {
  const git::Store& store = repository_->store();
  if (store.tree_of(tip_) == tree) return tip_;
  require_not_checked_out();
  const sys::Exit theirs = store.try_run({"commit-tree", "--no-gpg-sign", tree, "-p", tip_},
                                         {.input = message_for(request) + "\n", .as_user = true});
  const CommitId next =
      theirs.ok() ? CommitId(trim(theirs.out)) : store.commit(tree, {tip_}, message_for(request));
  repository_->set_branch(name_, next, exists_ ? tip_ : CommitId());
  exists_ = true;
  return tip_ = next;
}

}  // namespace handoff::chain
