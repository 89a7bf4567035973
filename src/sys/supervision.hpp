#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "sys/process.hpp"

/// What a Supervisor needs of the back end. All but `Descendants`' constructor and `descriptor_of`
/// run after fork().
namespace handoff::sys {

/// The processes that a command starts, wherever they go.
class Descendants {
 public:
  /// It may add a variable to `env`, the command's, by which to know them.
  explicit Descendants(Environment& env);

  /// In the supervisor, before the command starts.
  void adopt() const;
  /// In the supervisor. It returns when they are gone.
  void kill_all() const;

 private:
  std::string mark_;
};

/// Readable once the process has ended. Empty if the platform has no such thing.
Descriptor descriptor_of(pid_t pid);
/// Where the platform can, the calling process is killed when its parent ends.
void die_with_parent();
/// Closes all descriptors from `first` on. False if the platform has no call for that.
bool close_all_from(int first);
bool join_namespace(int descriptor);

struct Observed {
  pid_t pid = -1;
  int status = 0;  ///< from waitpid
};

/// Calls `become` in a new process, and logs its accesses until it ends or `lifeline` closes.
Observed run_observed(const Observation& observation, const std::function<void()>& become,
                      int lifeline);

}  // namespace handoff::sys
