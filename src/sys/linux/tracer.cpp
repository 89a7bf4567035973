#include "sys/linux/tracer.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>

namespace handoff::sys {
namespace {

std::atomic<pid_t> traced_command{0};

void kill_traced_command(int /*signal*/) { kill(traced_command, SIGKILL); }

/// A signal, since a poll before each wait would add a third to the cost of a stop.
void kill_when_closed(int lifeline, pid_t command) {
  traced_command = command;
  (void)std::signal(SIGIO, kill_traced_command);
  sigset_t io;
  sigemptyset(&io);
  sigaddset(&io, SIGIO);
  pthread_sigmask(SIG_UNBLOCK, &io, nullptr);
  fcntl(lifeline, F_SETOWN, getpid());
  fcntl(lifeline, F_SETFL, O_ASYNC);
  pollfd closed{lifeline, POLLIN, 0};
  if (poll(&closed, 1, 0) > 0) kill(command, SIGKILL);
}

pid_t status_field(pid_t pid, const std::string& name) {
  const Descriptor file(open(("/proc/" + std::to_string(pid) + "/status").c_str(), O_RDONLY));
  std::string text;
  if (file) file.read_some(text);
  const std::size_t at = text.find("\n" + name + ":");
  if (at == std::string::npos) return 0;
  return static_cast<pid_t>(std::strtol(text.c_str() + at + name.size() + 2, nullptr, 10));
}

pid_t pid_of_event(pid_t pid) {
  unsigned long other = 0;
  ptrace(PTRACE_GETEVENTMSG, pid, nullptr, &other);
  return static_cast<pid_t>(other);
}

}  // namespace

Tracer::Tracer(const Observation& observation)
    : log_(observation.log),
      reader_(log_, observation.has_launcher),
      first_{observation.scope, observation.has_launcher ? 2 : 0} {}

pid_t Tracer::start(const std::function<void()>& become) {
  Pipe seized;
  const pid_t pid = fork();
  if (pid == 0) {
    seized.writer.close();
    std::string answer;
    if (!seized.reader.read_some(answer) || !stop_at_watched_calls()) log_.note_gap();
    become();
  }
  constexpr long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                           PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
  if (pid > 0 && ptrace(PTRACE_SEIZE, pid, nullptr, options) == 0) {
    threads_[pid] = std::make_shared<ProcessState>(first_);
    (void)seized.writer.write_all("y");
  }
  return pid;
}

int Tracer::follow(pid_t command, int lifeline) {
  kill_when_closed(lifeline, command);
  int status = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &status, __WALL)) > 0 || errno == EINTR;) {
    if (pid < 0) continue;
    if (WIFSTOPPED(status)) {
      resume(pid, status);
      continue;
    }
    threads_.erase(pid);
    if (pid == command) break;
  }
  (void)std::signal(SIGIO, SIG_IGN);
  return status;
}

void Tracer::resume(pid_t pid, int status) {
  constexpr int event_bits = 16;
  const int event = status >> event_bits;
  const long signal = WSTOPSIG(status);
  const std::shared_ptr<ProcessState> state = state_of(pid);
  if (event == PTRACE_EVENT_SECCOMP) {
    log_.note_stop();
    reader_.read(pid, *state);
  } else if (event == PTRACE_EVENT_CLONE) {
    threads_.try_emplace(pid_of_event(pid), state);
  } else if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK) {
    threads_.try_emplace(pid_of_event(pid), std::make_shared<ProcessState>(*state));
  }
  // A process that was told to stop has to stay so, until SIGCONT.
  const bool stays_stopped = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
  ptrace(stays_stopped ? PTRACE_LISTEN : PTRACE_CONT, pid, nullptr, event == 0 ? signal : 0L);
}

/// A new one may be heard of before the event of its parent.
const std::shared_ptr<ProcessState>& Tracer::state_of(pid_t pid) {
  if (const auto known = threads_.find(pid); known != threads_.end()) return known->second;
  if (const auto leader = threads_.find(status_field(pid, "Tgid")); leader != threads_.end())
    return threads_.emplace(pid, leader->second).first->second;
  const auto parent = threads_.find(status_field(pid, "PPid"));
  const ProcessState inherited = parent == threads_.end() ? ProcessState{} : *parent->second;
  return threads_[pid] = std::make_shared<ProcessState>(inherited);
}

}  // namespace handoff::sys
