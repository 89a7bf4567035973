#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/settings.hpp"
#include "sys/error.hpp"
#include "sys/sandbox.hpp"

namespace handoff::runners {

/// The test framework did not start, so this says nothing about any test.
class RunnerUnavailable : public EnvironmentError {
 public:
  using EnvironmentError::EnvironmentError;
};

/// The tests ran, but on a copy of the project's code other than the judged one.
class ForeignCode : public EnvironmentError {
 public:
  using EnvironmentError::EnvironmentError;
};

/// A folder as we see it, and as the tests see it.
struct Place {
  Path host;
  Path inside;
};

struct Launch {
  std::string script;  ///< shell text; `args` are added to it as separate words
  Strings args;
  std::string folder = ".";
  sys::Environment env;            ///< on top of the sandbox's
  std::optional<Seconds> timeout;  ///< in place of `process_timeout`
  std::function<void(std::string_view)> on_line;
  std::function<bool()> should_stop;
  bool runs_tests = true;  ///< false for a build or a listing, which also keeps all its output
  /// Set if a warm worker may run it. Whatever else decides how it starts, as text.
  std::optional<std::string> forkable;
};

class WarmWorker;

/// One tree, laid out for a runner.
struct RunContext {
  TestSettings settings;  ///< with the runner's default command filled in
  Strings files;          ///< the tree's, sorted
  Strings supplied;       ///< paths in it that git does not hold
  Place tree;
  Place io;     ///< empty at first; for plugins, plans and reports
  Place build;  ///< private to this snapshot, and kept from one tree to the next
  sys::Sandbox sandbox;
  Strings checkouts;             ///< other copies of the project, from which no code may load
  bool traces = false;           ///< see trace_file.hpp
  WarmWorker* worker = nullptr;  ///< null: every process starts cold

  /// Told of `loaded` while the tests still run.
  std::function<void(const Strings&)> on_loaded;

  int test_runs = 0;
  bool killed = false;     ///< a process was killed, so its build output may be half written
  bool disturbed = false;  ///< something else killed one, as the kernel does when memory runs out
  Strings loaded;          ///< the files and folders from which a plugin saw code come

  sys::Exit run(Launch launch);
  /// As it is inside the sandbox.
  [[nodiscard]] sys::Command command_for(const Launch& launch) const;
  /// Copies an embedded file into `io`, and returns its path inside.
  [[nodiscard]] std::string install(std::string_view asset) const;
  [[nodiscard]] bool has_path(const std::string& path) const;
  /// A path that a tool printed, from the root of the tree.
  [[nodiscard]] std::string relative(const std::string& path) const;
  /// Throws RunnerUnavailable with the end of what `exit` printed.
  [[noreturn]] void unavailable(const sys::Exit& exit, const std::string& remedy) const;
};

/// The end of both outputs.
std::string last_words(const sys::Exit& exit);
/// Messages for a test whose process ended, or was ended, before it had a result.
std::string crash_message(const sys::Exit& exit);
std::string timeout_message(Seconds limit);

}  // namespace handoff::runners
