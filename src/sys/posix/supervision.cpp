#include "sys/supervision.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>

#include "sys/processes.hpp"

// POSIX has no call that lists processes, and none that adopts orphans. So `ps` lists them, and an
// orphan is known by a variable that it has inherited.
namespace handoff::sys {
namespace {

struct Listed {
  RunningProcess process;
  std::string command;  ///< with its variables after it
};

/// All that are alive, but for `ps` itself.
std::vector<Listed> list_processes() {
  Pipe output;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.writer.get(), STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  // The BSD form, which macOS and Linux's procps both take.
  std::array<std::string, 4> words{"/bin/ps", "axeww", "-o", "pid,ppid,rss,stat,command"};
  std::array<char*, 5> argv{words[0].data(), words[1].data(), words[2].data(), words[3].data()};
  pid_t ps = -1;
  const int failure = posix_spawn(&ps, argv[0], &actions, nullptr, argv.data(), &argv.back());
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) return {};
  output.writer.close();

  std::vector<Listed> found;
  LineBuffer lines;
  const auto read_line = [&](std::string_view whole) {
    constexpr std::uint64_t kilobyte = 1024;
    std::string line(whole);
    char* rest = line.data();
    const auto next = [&] { return std::strtoull(rest, &rest, 10); };
    const RunningProcess process{static_cast<pid_t>(next()), static_cast<pid_t>(next()),
                                 next() * kilobyte};
    while (*rest == ' ') ++rest;
    if (process.pid > 0 && process.pid != ps && *rest != 'Z') found.push_back({process, rest});
  };
  for (std::string bytes; output.reader.read_some(bytes); bytes.clear())
    lines.feed(bytes, read_line);
  waitpid(ps, nullptr, 0);
  return found;
}

std::string unused_mark() {
  static std::atomic<unsigned> count = 0;
  // In the name, so that the mark of a Handoff that runs this one stays too.
  return "HANDOFF_COMMAND_" + std::to_string(getpid()) + "_" + std::to_string(++count);
}

}  // namespace

std::vector<RunningProcess> all_processes() {
  std::vector<RunningProcess> all;
  for (const auto& each : list_processes()) all.push_back(each.process);
  return all;
}

Descendants::Descendants(Environment& env) : mark_(unused_mark()) { env[mark_] = "1"; }

void Descendants::adopt() const {}

void Descendants::kill_all() const {
  constexpr int most_rounds = 100;  // one that waits for a disk may not die at once
  for (int round = 0; round < most_rounds; ++round) {
    std::vector<RunningProcess> all;
    std::vector<RunningProcess> known;
    for (const auto& [process, command] : list_processes()) {
      all.push_back(process);
      if (process.parent == getpid() || command.find(" " + mark_ + "=") != std::string::npos)
        known.push_back(process);
    }
    bool has_killed = false;
    for (const auto& each : with_descendants(known, all))
      has_killed = kill(each.pid, SIGKILL) == 0 || has_killed;
    if (!has_killed) return;
  }
}

Descriptor descriptor_of(pid_t /*pid*/) { return {}; }

void die_with_parent() {}

bool close_all_from(int /*first*/) { return false; }

bool join_namespace(int /*descriptor*/) { return false; }

Observed run_observed(const Observation& /*observation*/, const std::function<void()>& /*become*/,
                      int /*lifeline*/) {
  return {};
}

}  // namespace handoff::sys
