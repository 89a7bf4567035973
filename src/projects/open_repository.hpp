#pragma once

#include <string>

#include "core/settings.hpp"
#include "git/repository.hpp"
#include "sys/scratch.hpp"

namespace handoff::projects {

/// The repository that holds the current folder.
class OpenRepository {
 public:
  /// `config_file` takes the place of the working tree's handoff.toml.
  explicit OpenRepository(Path config_file);

  [[nodiscard]] const git::Repository& repository() const { return repository_; }
  /// Empty if there is no file. To judge a change, use regression/baseline.hpp.
  [[nodiscard]] Config config() const;
  /// With its paths in the letter case of the tree that it is to judge.
  [[nodiscard]] Config config_for(const TreeId& tree) const;

 private:
  Path config_file_;
  sys::ScratchFolder scratch_;
  git::Repository repository_;
};

}  // namespace handoff::projects
