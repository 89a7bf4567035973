#include "sys/signals.hpp"

#include <atomic>
#include <csignal>

#include "sys/error.hpp"

namespace handoff::sys {
namespace {

std::atomic<int> caught{0};

void remember(int signal) { caught = signal; }

}  // namespace

void catch_signals() {
  struct sigaction action{};
  action.sa_handler = remember;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    sigaction(signal, nullptr, &inherited);
    const bool under_nohup = signal == SIGHUP && inherited.sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(signal, &action, nullptr);
  }
  action.sa_handler = SIG_IGN;
  action.sa_flags = 0;
  sigaction(SIGPIPE, &action, nullptr);
}

int caught_signal() { return caught; }

void throw_if_interrupted() {
  if (caught != 0) throw Interrupted();
}

}  // namespace handoff::sys
