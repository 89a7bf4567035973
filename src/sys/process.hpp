#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sys/environment.hpp"
#include "sys/files.hpp"

namespace handoff::sys {

/// How to log what a command reads and writes.
struct Observation {
  int log = -1;               ///< the descriptor of an AccessLog
  std::string scope;          ///< in which it begins
  bool has_launcher = false;  ///< its first program only sets up a sandbox, and is left out
};

struct Command {
  std::vector<std::string> argv;
  Path folder;  ///< empty: this process's
  Environment env = inherited_environment();
  std::string input;
  /// Run if the command has to be killed, for what is not its descendant, such as a container.
  std::vector<std::string> cleanup;
  /// It starts no other process, so it needs no supervisor, which costs more than a short command
  /// does.
  bool is_childless = false;
  std::vector<int> namespaces;  ///< descriptors of those that it is to start in
  /// If it has to be killed, SIGTERM first gives it a moment to remove its lock files.
  bool holds_locks = false;
  std::optional<Observation> observation;
  /// If set, the only places to which it can write; see write_limit.hpp.
  std::optional<std::vector<Path>> writable;
};

/// How a running command is observed and limited.
struct Watch {
  std::optional<std::chrono::duration<double>> timeout;
  std::function<void(std::string_view)> on_line;  ///< each line of standard output
  std::function<bool()> should_stop;              ///< asked many times a second
  std::size_t keep_bytes = std::numeric_limits<std::size_t>::max();  ///< of each output's end
  bool limits_memory = false;                                        ///< see memory_guard.hpp
};

enum class Ending : std::uint8_t { exited, timed_out, stopped };

struct Exit {
  Ending ending = Ending::exited;
  int code = 0;  ///< 128 + n for signal n; 126 or 127 if the program could not start
  std::string out;
  std::string err;
  std::string reply;  ///< of a Process

  [[nodiscard]] bool ok() const { return ending == Ending::exited && code == 0; }
  [[nodiscard]] bool could_not_start() const {
    return ending == Ending::exited && (code == 126 || code == 127);
  }
};

/// Runs a command to its end. When this returns or throws, or this process dies, none of the
/// command's descendants is left running.
Exit run(const Command& command, const Watch& watch = {});

/// A command that stays alive between requests. It reads each as a line from its descriptor 3, and
/// replies there with a line. It and its descendants end with this object, or with this process.
class Process {
 public:
  class State;

  explicit Process(const Command& command);
  Process(Process&&) noexcept;
  Process& operator=(Process&&) noexcept;
  ~Process();

  /// Returns when it has replied or ended, with what it printed meanwhile. It must be running.
  Exit ask(const std::string& request, const Watch& watch);
  [[nodiscard]] bool is_running() const;

 private:
  std::unique_ptr<State> state_;
};

/// Cuts a stream that arrives in pieces into lines.
class LineBuffer {
 public:
  void feed(std::string_view bytes, const std::function<void(std::string_view)>& on_line);

 private:
  std::string partial_;
};

}  // namespace handoff::sys
