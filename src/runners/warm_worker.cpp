#include "runners/warm_worker.hpp"

#include <charconv>

#include "core/paths.hpp"
#include "sys/json.hpp"

namespace handoff::runners {
namespace {

/// A project that shadows one of pytest's modules does so in every tree.
constexpr int most_refusals = 2;

/// A mount goes with the folder under it, and the tree may have changed while a worker started.
Strings mounts_in_trees(const Workbench& bench) {
  Strings trees;
  Strings places;
  for (const auto& mount : bench.sandbox.mounts) {
    if (any_covers(trees, mount.target.string())) places.push_back(mount.target);
    if (mount.source == bench.tree.host) trees.push_back(mount.target);
  }
  return places;
}

}  // namespace

void WarmWorker::prepare(const Workbench& bench, const Launch& launch) {
  // Only its own namespaces let a worker see all that a run has left behind.
  if (!launch.forkable || bench.sandbox.isolation != sys::Isolation::bubblewrap ||
      refusals_ >= most_refusals)
    return stop();
  // The worker knows itself by this argument. A Python that never loads it runs no test.
  Launch idle = launch;
  idle.args = {"--version"};
  const sys::Command command = bench.sandbox.confined(bench.command_for(idle));
  const std::string purpose = dump({command.argv, command.env}) + *launch.forkable;
  if (purpose == std::exchange(purpose_, purpose) && process_) return;

  stop();
  (void)bench.install("python/handoff_worker.py");
  (void)bench.install("python/handoff_sandbox.py");
  (void)bench.install("python/handoff_bytecode.py");
  sys::write_file(bench.io.host / "sitecustomize.py",
                  "import handoff_worker\n\nhandoff_worker.serve(" +
                      dump((bench.build.inside / "bytecode").string()) + ")\n");
  process_.emplace(command);
  has_served_ = false;
}

std::optional<sys::Exit> WarmWorker::run(const Workbench& bench, const Launch& launch,
                                         const sys::Watch& watch) {
  prepare(bench, launch);
  // Held here meanwhile, so that an exception ends it.
  std::optional<sys::Process> process = std::exchange(process_, std::nullopt);
  const sys::Watch brief{.timeout = bench.settings.timeout, .keep_bytes = 1};
  const bool is_fit = process && process->ask(dump(mounts_in_trees(bench)), brief).reply == "yes" &&
                      process->is_running();
  sys::remove_tree(bench.io.host / "sitecustomize.py");
  if (!is_fit) {
    refusals_ += process && !has_served_ ? 1 : 0;
    return std::nullopt;
  }
  has_served_ = true;
  refusals_ = 0;
  sys::Exit exit = process->ask(dump(launch.args), watch);
  if (exit.ending == sys::Ending::exited)
    std::from_chars(exit.reply.data(), exit.reply.data() + exit.reply.size(), exit.code);
  if (process->is_running()) process_ = std::move(process);
  return exit;
}

}  // namespace handoff::runners
