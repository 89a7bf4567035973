#pragma once

#include <string>

#include "git/repository.hpp"

namespace handoff::chain {

/// The branch of the user's repository that takes a chain's accepted steps. It is made with the
/// first of them, and nothing else in the repository is touched.
class OutputBranch {
 public:
  /// With no `name`, it gets a free one after `stem`. With no `base` it must be new, and starts at
  /// HEAD; with one it goes on from where it is, or from `base` if it does not exist.
  OutputBranch(const git::Repository& repository, std::string name, const std::string& stem,
               const std::string& base);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const CommitId& tip() const { return tip_; }

  [[nodiscard]] bool holds(const CommitId& commit) const;
  [[nodiscard]] bool has_tree_of(const CommitId& commit) const;
  /// The tip's tree as a commit with no history, for an agent's workspace.
  [[nodiscard]] CommitId start_state() const;
  [[nodiscard]] std::string patch_to(const TreeId& tree) const;
  /// Returns the new tip. If the tip has this tree already, it stays.
  CommitId commit(const TreeId& tree, const std::string& request);

 private:
  void require_not_checked_out() const;

  const git::Repository* repository_;
  std::string name_;
  CommitId tip_;
  bool exists_ = false;
};

}  // namespace handoff::chain
