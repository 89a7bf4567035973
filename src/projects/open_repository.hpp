#pragma once

#include <string>

#include "core/settings.hpp"
#include "git/repository.hpp"
#include "sys/scratch.hpp"

namespace handoff::projects {

/// The repository that holds the current folder, and the one configuration that serves a command:
/// `config_file`, else that of the revision `trust`, else the working tree's, else an empty one.
class OpenRepository {
 public:
  OpenRepository(const Path& config_file, const std::string& trust);

  [[nodiscard]] const git::Repository& repository() const { return repository_; }
  [[nodiscard]] const Config& config() const { return config_; }
  /// With its paths in the letter case of the trees that it is to judge.
  [[nodiscard]] Config config_for(const std::vector<TreeId>& trees) const;
  /// Empty unless `trust` was given.
  [[nodiscard]] const TreeId& trusted_tree() const { return trusted_tree_; }

 private:
  sys::ScratchFolder scratch_;
  git::Repository repository_;
  TreeId trusted_tree_;
  Config config_;
};

}  // namespace handoff::projects
