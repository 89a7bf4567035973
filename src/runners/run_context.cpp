#include "runners/run_context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "core/paths.hpp"
#include "runners/start_failure.hpp"
#include "runners/warm_worker.hpp"
#include "sys/assets.hpp"

namespace handoff::runners {

sys::Command RunContext::command_for(const Launch& launch,
                                     const std::optional<sys::AccessLog>& log) const {
  const std::string script = relocation.of(launch.script);
  sys::Command command{
      .argv = {"/bin/sh", "-c", script + (launch.args.empty() ? "" : R"( "$@")"), "sh"},
      .folder = launch.folder == "." ? tree.inside : tree.inside / launch.folder,
      .env = sandbox.env};
  append(command.argv, launch.args);
  sys::override_with(command.env, launch.env);
  command.env["PWD"] = command.folder;
  if (log) command.observation = {log->descriptor(), grouping ? launch.scope : ""};
  return command;
}

sys::Exit RunContext::run(Launch launch) {
  constexpr std::size_t kept_from_tests = 64 << 10;
  constexpr std::size_t kept_from_tools = 64 << 20;
  if (launch.runs_tests) ++test_runs;
  const sys::Watch watch{.timeout = launch.timeout.value_or(settings.process_timeout),
                         .on_line = std::move(launch.on_line),
                         .should_stop = std::move(launch.should_stop),
                         .keep_bytes = launch.runs_tests ? kept_from_tests : kept_from_tools,
                         .limits_memory = true};
  std::optional<sys::Exit> exit;
  if (worker != nullptr && launch.forkable) exit = worker->run(*this, launch, watch);
  if (!exit) {
    std::optional<sys::AccessLog> log;
    if (accesses) log.emplace();
    exit = sandbox.run(command_for(launch, log), watch);
    if (accesses && log) accesses->add(log->take());
  }
  killed = killed || exit->ending == sys::Ending::timed_out;
  disturbed = disturbed || (exit->ending == sys::Ending::exited && exit->code == 128 + SIGKILL);
  return std::move(*exit);
}

std::string RunContext::install(std::string_view asset) const {
  const std::string name = file_name_of(asset);
  sys::write_file(io.host / name, sys::asset(asset), true);
  return io.inside / name;
}

bool RunContext::has_path(const std::string& path) const {
  if (path == "." || std::ranges::binary_search(files, path)) return true;
  const auto below = std::ranges::lower_bound(files, path + "/");
  return below != files.end() && is_within(*below, path);
}

std::string RunContext::relative(const std::string& path) const {
  if (!sys::is_inside(path, tree.inside)) return normalize_path(path);
  return normalize_path(Path(path).lexically_relative(tree.inside).string());
}

void RunContext::unavailable(const sys::Exit& exit, const std::string& remedy) const {
  const std::string cause = cause_of(exit);
  throw RunnerUnavailable(
      fmt::format(
          "{} did not start: {}`{}` {}\n{}", settings.runner, cause.empty() ? "" : cause + "\n",
          settings.command,
          exit.ending == sys::Ending::exited ? fmt::format("exited with {}", exit.code) : "hung",
          last_words(exit)),
      remedy);
}

std::string last_words(const sys::Exit& exit) {
  constexpr std::size_t limit = 1500;
  return trim(tail(trim(printable(exit.out)), limit) + "\n" +
              tail(trim(printable(exit.err)), limit));
}

std::string crash_message(const sys::Exit& exit) {
  constexpr int signalled = 128;
  const std::string how = exit.code > signalled
                              ? fmt::format("was killed by signal {}", exit.code - signalled)
                              : fmt::format("exited with {}", exit.code);
  return fmt::format("The test process {} before there was a result.\n{}", how, last_words(exit));
}

std::string timeout_message(Seconds limit) {
  return fmt::format("No result after {:g} s.", limit.count());
}

}  // namespace handoff::runners
