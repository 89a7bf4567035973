#pragma once

#include <array>
#include <optional>

#include "sys/linux/path_recorder.hpp"
#include "sys/linux/watched_calls.hpp"

namespace handoff::sys {

/// What the threads of an observed process share, and its children start with.
struct ProcessState {
  std::string scope;
  int launches_left = 0;  ///< until it runs the command, and no longer a program that sets it up
};

/// Logs what a process that has stopped at a watched call is about to do.
class CallReader {
 public:
  /// With `is_confined`, no process could gain privileges even if it were not observed.
  CallReader(const AccessWriter& log, bool is_confined)
      : log_(&log), paths_(log), is_confined_(is_confined) {}

  void read(pid_t pid, ProcessState& process);

 private:
  struct Stop {
    pid_t pid = 0;
    ProcessState* process = nullptr;
    WatchedCall form;
    std::array<std::uint64_t, 6> arguments{};

    [[nodiscard]] std::uint64_t argument(int index) const {
      return arguments.at(static_cast<std::size_t>(index));
    }
  };

  void read_paths(const Stop& call);
  void read_open(const Stop& call, const std::string& path);
  void read_run(const Stop& call, const std::string& path, int depth);
  void read_address(const Stop& call);
  void read_ring(const Stop& call) const;
  /// Nothing if the call will fail for it, or if it names no file. `shift` is for a second path.
  [[nodiscard]] std::optional<std::string> path_of(const Stop& call, int shift = 0) const;
  [[nodiscard]] std::optional<std::string> absolute(pid_t pid, int folder, std::string path) const;
  /// Up to `size` bytes of the process's memory.
  [[nodiscard]] std::string bytes_at(pid_t pid, std::uint64_t address, std::size_t size) const;
  PathRecorder::Found record(const Stop& call, Access::Kind kind, const std::string& path,
                             bool follows_link = true);

  const AccessWriter* log_;
  PathRecorder paths_;
  bool is_confined_;
};

}  // namespace handoff::sys
