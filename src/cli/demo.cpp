#include <atomic>

#include "bench/protocols.hpp"
#include "bench/run.hpp"
#include "cli/commands.hpp"
#include "config/config.hpp"
#include "record/run_folder.hpp"
#include "render/json.hpp"
#include "render/live.hpp"
#include "render/text.hpp"
#include "sys/error.hpp"
#include "sys/parallel.hpp"

namespace handoff::cli {
namespace {

std::vector<RunResult> run_protocols(const author::Demo& demo, judge::Options options) {
  // Only our own scripts run here, so a machine without a sandbox may still see the demo.
  options.sandbox = options.sandbox && sys::bubblewrap_problem().empty();
  render::Panel panel;
  const Strings protocols = bench::protocol_names();
  std::vector<RunResult> runs(protocols.size());
  std::atomic<std::size_t> done = 0;
  sys::parallel_for(
      runs.size(), options.jobs > 0 ? options.jobs : sys::usable_cores(), [&](std::size_t index) {
        const std::string& protocol = protocols[index];
        panel.show_bar("protocols run", done, runs.size());
        const RunResult& result = runs[index] =
            bench::run_task({.config = config::load(demo.task() / config::file_name),
                             .task_folder = demo.task(),
                             .protocol = protocol,
                             .agent = {.command = "python3 " + shell_quote(demo.agent().string())},
                             .out = demo.run(protocol),
                             .scripted = true,
                             .options = options});
        sys::write_file(record::RunFolder{demo.run(protocol)}.result(), render::run_json(result));
        if (!result.valid) throw EnvironmentError(result.reason);
        ++done;
      });
  return runs;
}

Action declare(Flags& flags) {
  const auto folder = std::make_shared<std::string>();
  flags.text("folder", *folder, "DIR",
             "Where to leave the task, the runs and a repository; by default handoff-demo");
  return [folder](const Common& common) {
    const author::Demo shown{folder->empty() ? sys::unused_path("handoff-demo") : Path(*folder)};
    const author::Demo demo{fs::absolute(shown.root)};
    demo.write_task();
    const std::vector<RunResult> runs = run_protocols(demo, judge_options(common));
    demo.write_repository(record::RunFolder{demo.run("async-private")}.bundle());
    print(common, render::demo_page(runs, shown), render::demo_json(runs, shown));
    return holds;
  };
}

}  // namespace

Command demo_command() {
  return {"demo", "Run a small task under every protocol, with scripted agents and no key",
          "handoff demo", declare};
}

}  // namespace handoff::cli
