#pragma once

#include <list>

#include "judge/layout.hpp"
#include "snapshot/private_copy.hpp"

namespace handoff::judge {

/// For one trial in a guarded sandbox, copies take the place of what bubblewrap would mount: the
/// kept folders, the Python environment and the home folder. See sys/write_guard.hpp.
class StandIns {
 public:
  /// Points the variables and commands of `layout` at them. It does nothing in any other sandbox.
  StandIns(const TestEnvironment& environment, const git::Listing& files, Layout& layout,
           const std::vector<packages::Installed>& installed);

  /// Throws if tests failed because of the copies: for want of something in the home folder that
  /// they were not shown, or over what Java prints about its new home.
  void require_nothing_missed(const TestReport& report) const;

 private:
  void copy_packages(const TestEnvironment& environment, Layout& layout,
                     const std::vector<packages::Installed>& installed);
  void copy_into_home(const Path& source, runners::RunContext& context);
  void prepare_java(runners::RunContext& context);
  void redirect(const Path& link, runners::RunContext& context);

  sys::Relocation relocation_;
  std::list<snapshot::PrivateCopy> copies_;
  std::vector<Path> withheld_;
  bool has_java_options_ = false;  ///< that the user's own command would not have
};

}  // namespace handoff::judge
