#pragma once

#include <sys/types.h>

#include "sys/descriptor.hpp"
#include "sys/process.hpp"

namespace handoff::sys {

/// A status from waitpid, as a shell gives it.
int exit_code_of(int status);

/// A small process between us and a command. It kills all that the command has started
/// when the command ends, when we ask, or when we die. A process group would not do: a child can
/// leave one, and nobody is left to signal it after a SIGKILL.
class Supervisor {
 public:
  /// `streams` become the command's descriptors 0, 1, 2 and, if there is a fourth, 3.
  Supervisor(const Command& command, const std::vector<Descriptor>& streams);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  /// A descriptor that becomes readable once all the processes are gone.
  [[nodiscard]] int alive() const { return alive_.get(); }
  [[nodiscard]] pid_t pid() const { return pid_; }
  void kill_all();
  /// The command's exit code.
  int wait();

 private:
  pid_t pid_ = -1;
  bool is_the_command_ = false;  ///< a childless one is started directly
  Descriptor lifeline_;
  Descriptor alive_;
};

}  // namespace handoff::sys
