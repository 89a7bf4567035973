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
  [[nodiscard]] const std::string& tip() const { return tip_; }

  [[nodiscard]] bool holds(const std::string& commit) const;
  [[nodiscard]] bool has_tree_of(const std::string& commit) const;
  /// The tip's tree as a commit with no history, for an agent's workspace.
  [[nodiscard]] std::string start_state() const;
  [[nodiscard]] std::string patch_to(const std::string& tree) const;
  /// Returns the new tip. If the tip has this tree already, it stays.
  std::string commit(const std::string& tree, const std::string& request);

 private:
  void require_not_checked_out() const;

  const git::Repository* repository_;
  std::string name_;
  std::string tip_;
  bool exists_ = false;
};

}  // namespace handoff::chain
