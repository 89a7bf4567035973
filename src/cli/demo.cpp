#include "render/demo.hpp"

#include <atomic>

#include "chain/benchmark_chain.hpp"
#include "cli/commands.hpp"
#include "config/config.hpp"
#include "config/protocol.hpp"
#include "land/land.hpp"
#include "record/run_folder.hpp"
#include "render/live.hpp"
#include "sys/error.hpp"
#include "sys/parallel.hpp"

namespace handoff::cli {
namespace {

bench::RunRequest scripted_run(const tasks::Demo& demo, const Path& task, const std::string& name,
                               const judge::Options& options) {
  return {.config = config::load(task / config::file_name),
          .task_folder = task,
          .protocol = name,
          .agent = {.command = "python3 " + shell_quote(demo.agent().string())},
          .agent_label = "the demo's script",
          .out = demo.run(name),
          .scripted = true,
          .options = options};
}

RunResult run_protocol(const tasks::Demo& demo, const std::string& protocol,
                       const judge::Options& options) {
  RunResult result = bench::run_task(scripted_run(demo, demo.task(), protocol, options));
  if (!result.valid) throw EnvironmentError(result.reason);
  return result;
}

ChainResult run_chain(const tasks::Demo& demo, const std::string& verifier,
                      const judge::Options& options) {
  const bench::RunRequest run =
      scripted_run(demo, demo.chain(), "chain-verify-" + verifier, options);
  ChainResult result = chain::run_chain({run, {.verify = verifier}});
  if (!result.valid) throw EnvironmentError(result.reason);
  return result;
}

render::DemoResults play(const tasks::Demo& demo, judge::Options options) {
  // Only our own scripts run here, so a machine without a sandbox may still see the demo.
  options.sandbox = options.sandbox && sys::bubblewrap_problem().empty();
  render::Panel panel;
  const Strings& protocols = config::protocol_names();
  const Strings verifiers{verify::off, verify::tests};
  render::DemoResults results{.runs = std::vector<RunResult>(protocols.size()),
                              .chains = std::vector<ChainResult>(verifiers.size())};
  const std::size_t count = protocols.size() + verifiers.size();
  std::atomic<std::size_t> done = 0;
  sys::parallel_for(count, options.jobs > 0 ? options.jobs : sys::usable_cores(),
                    [&](std::size_t index) {
                      panel.show_bar("runs", done, count);
                      if (index < protocols.size()) {
                        results.runs[index] = run_protocol(demo, protocols[index], options);
                      } else {
                        results.chains[index - protocols.size()] =
                            run_chain(demo, verifiers[index - protocols.size()], options);
                      }
                      ++done;
                    });
  demo.write_repository(record::RunFolder{demo.run("async-private")}.bundle());
  fs::current_path(demo.repository());
  results.collision = collide::collide({.branches = tasks::Demo::colliding_branches(),
                                        .base = "solution",
                                        .options = options,
                                        .progress = [](auto&&...) {}});
  results.landing =
      land::land({.branches = tasks::Demo::branches(),
                  .onto = tasks::Demo::target,
                  .agent = {.command = "python3 " + shell_quote(demo.agent().string())},
                  .options = options});
  return results;
}

Action declare_demo(Flags& flags) {
  const auto folder = std::make_shared<std::string>();
  flags.text("folder", *folder, "DIR",
             "Where to leave the tasks, the runs and a repository; by default handoff-demo");
  return [folder](const Common& common) {
    const tasks::Demo shown{folder->empty() ? sys::unused_path("handoff-demo") : Path(*folder)};
    const tasks::Demo demo{fs::absolute(shown.root)};
    demo.write_task();
    render::DemoResults results = play(demo, judge_options(common));
    results.demo = shown;
    print(common, render::demo_page(results), render::demo_json(results));
    return holds;
  };
}

}  // namespace

Command demo_command() {
  return {"demo", "See a landing, the protocols and a chain, with scripted agents and no key",
          "handoff demo", declare_demo};
}

}  // namespace handoff::cli
