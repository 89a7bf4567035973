#include "sys/supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <span>

#include "sys/error.hpp"
#include "sys/supervision.hpp"
#include "sys/write_limit.hpp"

// All that runs after fork() here takes no lock that another thread could have held, but for the
// allocator's, which fork() frees.
namespace handoff::sys {
namespace {

constexpr int signalled_offset = 128;

void close_from(int first) {
  // Ours get the lowest free numbers, and the limit on numbers can be a billion.
  constexpr int most_descriptors = 8192;
  if (close_all_from(first)) return;
  for (int number = first; number < most_descriptors; ++number) close(number);
}

/// Everything that execve needs, laid out before the fork.
class Program {
 public:
  Program(std::vector<std::string> argv, const Environment& env, const Path& folder)
      : words_(std::move(argv)), folder_(folder) {
    if (words_.empty()) return;
    file_ = which(words_.front(), env).value_or(words_.front()).string();
    if (file_.find('/') == std::string::npos) file_.clear();
    complaint_ = "cannot run " + words_.front() + "\n";
    for (const auto& [name, value] : env) variables_.emplace_back(name).append("=").append(value);
    for (auto& word : words_) argv_.push_back(word.data());
    for (auto& each : variables_) envp_.push_back(each.data());
    argv_.push_back(nullptr);
    envp_.push_back(nullptr);
  }

  [[nodiscard]] bool empty() const { return words_.empty(); }

  /// Any `streams` become its first descriptors. Each must have a number above those.
  [[nodiscard]] pid_t start(std::span<const int> streams = {}) const {
    // NOLINTNEXTLINE(bugprone-unsafe-functions): posix_spawn cannot set a parent-death signal
    const pid_t pid = vfork();
    if (pid == 0) become(streams);
    return pid;
  }

  [[noreturn]] void become(std::span<const int> streams = {}) const {
    for (std::size_t number = 0; number < streams.size(); ++number)
      dup2(streams[number], static_cast<int>(number));
    if (streams.empty()) {
      setpgid(0, 0);
    } else {
      close_from(static_cast<int>(streams.size()));
      setsid();
    }
    die_with_parent();
    for (const int each : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) (void)std::signal(each, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    if (folder_.empty() || chdir(folder_.c_str()) == 0)
      execve(file_.c_str(), argv_.data(), envp_.data());
    const int code = errno == ENOENT ? 127 : 126;
    (void)!write(STDERR_FILENO, complaint_.data(), complaint_.size());
    _exit(code);
  }

 private:
  std::vector<std::string> words_;
  std::vector<std::string> variables_;
  std::vector<char*> argv_;
  std::vector<char*> envp_;
  Path folder_;
  std::string file_;
  std::string complaint_;
};

std::atomic<int> wakening = -1;

/// The command's exit code, or nothing if the lifeline closed first.
std::optional<int> wait_for(pid_t command, int lifeline) {
  const Pipe child_ended;
  wakening = child_ended.writer.get();
  fcntl(wakening, F_SETFL, O_NONBLOCK);
  (void)std::signal(SIGCHLD, [](int) { (void)!write(wakening, "", 1); });
  sigset_t child_signal;
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  while (true) {
    int status = 0;
    for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (pid == command) return exit_code_of(status);
    }
    std::array<pollfd, 2> requests{{{lifeline, POLLIN, 0}, {child_ended.reader.get(), POLLIN, 0}}};
    pthread_sigmask(SIG_UNBLOCK, &child_signal, nullptr);
    poll(requests.data(), requests.size(), -1);
    pthread_sigmask(SIG_BLOCK, &child_signal, nullptr);
    if (requests[0].revents != 0) return std::nullopt;
    if (std::string ignored; requests[1].revents != 0) child_ended.reader.read_some(ignored);
  }
}

/// Moves `kept` to the numbers 0, 1, 2... and closes all else: other commands' pipes above all.
/// Only the first `inherited` reach the command.
void keep_only(std::span<int> kept, int inherited) {
  const int count = static_cast<int>(kept.size());
  for (int& each : kept) each = fcntl(each, F_DUPFD, count);
  for (int number = 0; number < count; ++number) {
    dup2(kept[static_cast<std::size_t>(number)], number);
    if (number >= inherited) fcntl(number, F_SETFD, FD_CLOEXEC);
  }
  close_from(count);
}

void ask_to_end(pid_t command) {
  constexpr int most_milliseconds = 1000;
  kill(-command, SIGTERM);
  for (int waited = 0; waited < most_milliseconds && kill(-command, 0) == 0; ++waited) {
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
    poll(nullptr, 0, 1);
  }
}

/// The log of an observation is the descriptor after the lifeline's and the one that shows us
/// alive.
[[noreturn]] void guard(const Command& asked, const Program& program, const Program& cleanup,
                        const Descendants& descendants, int lifeline) noexcept {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  (void)std::signal(SIGCHLD, SIG_DFL);
  setsid();
  descendants.adopt();

  pid_t command = -1;
  std::optional<int> code;
  if (std::optional<Observation> observation = asked.observation) {
    observation->log = lifeline + 2;
    const Observed observed = run_observed(*observation, [&] { program.become(); }, lifeline);
    command = observed.pid;
    code = exit_code_of(observed.status);
  } else if (command = program.start(); command > 0) {
    code = wait_for(command, lifeline);
  }
  if (command < 0) _exit(126);
  if (!code && asked.holds_locks) ask_to_end(command);
  // The group is stopped first, so that it starts nothing more while its members are looked for.
  kill(-command, SIGSTOP);
  if (!code || !asked.is_childless) descendants.kill_all();
  kill(-command, SIGKILL);
  if (!code && !cleanup.empty()) {
    const Descriptor nowhere(open("/dev/null", O_WRONLY));
    dup2(nowhere.get(), STDOUT_FILENO);
    dup2(nowhere.get(), STDERR_FILENO);
    waitpid(cleanup.start(), nullptr, 0);
  }
  _exit(code.value_or(signalled_offset + SIGKILL));
}

}  // namespace

int exit_code_of(int status) {
  return WIFSIGNALED(status) ? signalled_offset + WTERMSIG(status) : WEXITSTATUS(status);
}

Supervisor::Supervisor(const Command& command, const std::vector<Descriptor>& streams) {
  Environment env = command.env;
  const Descendants descendants(env);
  const Program program(command.argv, env, command.folder);
  std::vector<int> kept;
  for (const auto& stream : streams) kept.push_back(stream.get());
  const int inherited = static_cast<int>(kept.size());
  static const bool has_pidfd = static_cast<bool>(descriptor_of(getpid()));
  if (command.is_childless && !command.writable && has_pidfd &&
      std::ranges::min(kept) >= inherited) {
    is_the_command_ = true;
    pid_ = program.start(kept);
    if (pid_ < 0) throw_errno("cannot start " + command.argv.front());
    alive_ = descriptor_of(pid_);
    if (alive_) return;
    kill_all();
    wait();
    throw EnvironmentError("cannot watch " + command.argv.front());
  }

  const Program cleanup(command.cleanup, command.env, {});
  Pipe lifeline;
  Pipe alive;
  kept.insert(kept.end(), {lifeline.reader.get(), alive.writer.get()});
  if (command.observation) kept.push_back(command.observation->log);
  pid_ = fork();
  if (pid_ < 0) throw_errno("cannot start " + command.argv.front());
  if (pid_ == 0) {
    for (const int each : command.namespaces) {
      if (!join_namespace(each)) _exit(126);
    }
    if (command.writable && !limit_writes(*command.writable)) _exit(126);
    keep_only(kept, inherited);
    guard(command, program, cleanup, descendants, inherited);
  }
  lifeline_ = std::move(lifeline.writer);
  alive_ = std::move(alive.reader);
}

Supervisor::~Supervisor() {
  kill_all();
  if (pid_ > 0) wait();
}

void Supervisor::kill_all() {
  if (is_the_command_ && pid_ > 0) kill(pid_, SIGKILL);
  lifeline_.close();
}

int Supervisor::wait() {
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = -1;
  return exit_code_of(status);
}

}  // namespace handoff::sys
