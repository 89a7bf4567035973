#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/settings.hpp"
#include "runners/grouping.hpp"
#include "sys/access_log.hpp"
#include "sys/error.hpp"
#include "sys/relocation.hpp"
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

/// Go's build cache, in a context's `build`.
inline constexpr auto go_cache = "go";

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
  std::string scope;  ///< in which it begins to read; see grouping.hpp
};

class WarmWorker;

/// One project of a tree, laid out for its runner.
struct RunContext {
  TestSettings settings;  ///< with the runner's default command filled in
  Strings files;          ///< the tree's, sorted
  Strings supplied;       ///< paths in it that git does not hold
  Place tree;             ///< the project's folder, from which all these paths start
  Path top;               ///< the repository's root, inside
  Strings left_out;       ///< folders whose tests are another project's
  Place io;               ///< empty at first; for plugins, plans and reports
  Place build;            ///< private to this snapshot, and kept from one tree to the next
  sys::Sandbox sandbox;
  sys::Relocation relocation;                ///< of what the sandbox cannot show at its own path
  std::optional<sys::Mount> go_cache_mount;  ///< for one command at a time
  Strings views;                             ///< each path at which the repository's root is shown
  Strings checkouts;             ///< other copies of the project, from which no code may load
  bool traces = false;           ///< see trace_file.hpp
  WarmWorker* worker = nullptr;  ///< null: every process starts cold

  std::optional<sys::Accesses> accesses;  ///< of all its processes, if they are observed
  std::optional<Grouping> grouping;       ///< set if groups of tests may be reused

  int test_runs = 0;
  bool killed = false;     ///< a process was killed, so its build output may be half written
  bool disturbed = false;  ///< by the machine, as when the kernel kills one for its memory

  sys::Exit run(Launch launch);
  /// As it is inside the sandbox. It is observed if there is a `log`.
  [[nodiscard]] sys::Command command_for(const Launch& launch,
                                         const std::optional<sys::AccessLog>& log = {}) const;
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
