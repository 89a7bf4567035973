#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <unordered_map>

#include "sys/linux/call_reader.hpp"
#include "sys/process.hpp"

namespace handoff::sys {

/// Observes a command and all its descendants with ptrace, from its supervisor's process. It
/// changes no system call. Where it may not trace, the command runs all the same, and the log has a
/// gap.
class Tracer {
 public:
  explicit Tracer(const Observation& observation);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  /// Calls `become`, which does not return, in a new process.
  pid_t start(const std::function<void()>& become);
  /// The status of `command` from waitpid. It is killed if `lifeline` closes first.
  int follow(pid_t command, int lifeline);

 private:
  void resume(pid_t pid, int status);
  const std::shared_ptr<ProcessState>& state_of(pid_t pid);

  AccessWriter log_;
  CallReader reader_;
  ProcessState first_;
  std::unordered_map<pid_t, std::shared_ptr<ProcessState>> threads_;
};

}  // namespace handoff::sys
