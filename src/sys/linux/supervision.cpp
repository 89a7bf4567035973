#include "sys/supervision.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "sys/linux/tracer.hpp"
#include "sys/processes.hpp"

namespace handoff::sys {
namespace {

/// Returns whether there was one to kill.
bool kill_children() {
  bool found = false;
  for (const auto& each : all_processes())
    found = (each.parent == getpid() && kill(each.pid, SIGKILL) == 0) || found;
  return found;
}

}  // namespace

// They need no mark, since the kernel hands each orphan to the supervisor.
Descendants::Descendants(Environment& /*env*/) {}

void Descendants::adopt() const {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_NAME, "supervisor");
}

// Each killed child hands its own children to us, until there are none.
void Descendants::kill_all() const {
  for (pid_t reaped = 0; (reaped = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (reaped > 0) continue;
    if (!kill_children()) return;
    waitpid(-1, nullptr, 0);
  }
}

// Since Linux 5.3.
Descriptor descriptor_of(pid_t pid) {
  return Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
}

void die_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

// Since Linux 5.9.
bool close_all_from(int first) { return syscall(SYS_close_range, first, ~0U, 0) == 0; }

bool join_namespace(int descriptor) { return setns(descriptor, 0) == 0; }

Observed run_observed(const Observation& observation, const std::function<void()>& become,
                      int lifeline) {
  Tracer tracer(observation);
  const pid_t pid = tracer.start(become);
  return {pid, pid < 0 ? 0 : tracer.follow(pid, lifeline)};
}

}  // namespace handoff::sys
