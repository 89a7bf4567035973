#include "runners/warm_worker.hpp"

#include <charconv>

#include "sys/json.hpp"

namespace handoff::runners {
namespace {

constexpr auto declined = "declined";
/// A project that shadows one of pytest's modules does so in every tree.
constexpr int most_refusals = 2;

}  // namespace

std::optional<sys::Exit> WarmWorker::run(const Workbench& bench, const sys::Command& command,
                                         const Strings& args, const std::string& circumstances,
                                         const sys::Watch& watch) {
  // Only its own namespaces let a worker see all that a run has left behind.
  if (bench.sandbox.isolation != sys::Isolation::bubblewrap || refusals_ >= most_refusals)
    return std::nullopt;
  const sys::Command whole = bench.sandbox.confined(command);
  const std::string purpose = dump({whole.argv, whole.env}) + circumstances;
  if (purpose != std::exchange(purpose_, purpose)) process_.reset();

  const bool is_new = !process_;
  if (is_new) start(bench, command, args);
  // Held here meanwhile, so that an exception ends it.
  sys::Process process = *std::exchange(process_, std::nullopt);
  sys::Exit exit = bench.sandbox.checked(process.ask(dump(args), watch));
  sys::remove_tree(bench.io.host / "sitecustomize.py");
  if (exit.reply == declined) {
    refusals_ += is_new ? 1 : 0;
    return std::nullopt;
  }
  refusals_ = 0;
  if (exit.ending == sys::Ending::exited)
    std::from_chars(exit.reply.data(), exit.reply.data() + exit.reply.size(), exit.code);
  if (process.is_running()) process_ = std::move(process);
  return exit;
}

/// With its arguments, so that a Python which never loads the hook simply runs the tests.
void WarmWorker::start(const Workbench& bench, sys::Command command, const Strings& args) {
  (void)bench.install("python/handoff_worker.py");
  (void)bench.install("python/handoff_sandbox.py");
  (void)bench.install("python/handoff_bytecode.py");
  sys::write_file(bench.io.host / "sitecustomize.py",
                  "import handoff_worker\n\nhandoff_worker.serve(" +
                      dump((bench.build.inside / "bytecode").string()) + ", " +
                      dump(args) + ")\n");
  append(command.argv, args);
  process_.emplace(bench.sandbox.confined(std::move(command)));
}

}  // namespace handoff::runners
