#include "cli/commands.hpp"
#include "cli/run_flags.hpp"
#include "config/protocol.hpp"
#include "record/run_folder.hpp"
#include "render/live.hpp"
#include "render/text.hpp"

namespace handoff::cli {
namespace {

struct RunArguments {
  RunFlags shared;
  std::string task;
  std::string protocol;
  bool notice = false;
};

RunResult run_with_live_view(bench::RunRequest request) {
  render::Panel panel;
  request.listener = std::bind_front(render::follow_run, std::ref(panel));
  request.progress = std::bind_front(&render::Panel::show_step, &panel);
  return bench::run_task(std::move(request));
}

Action declare_run(Flags& flags) {
  const auto arguments = std::make_shared<RunArguments>();
  flags.required("task", arguments->task, "DIR", "A folder that holds the task's handoff.toml");
  flags.required("--protocol", arguments->protocol, join(config::protocol_names(), "|"),
                 "How the agents work together; or the .toml file of a protocol of your own");
  flags.toggle("--notice", arguments->notice,
               "Under async-private, tell each consumer its producers' finished changes");
  arguments->shared.declare(flags, "manager");
  return [arguments](const Common& common) {
    bench::RunRequest request = arguments->shared.task_request(config_file(arguments->task, common),
                                                               arguments->protocol, common);
    request.notice = arguments->notice;
    const RunResult result = run_with_live_view(request);
    const std::string json = sys::read_file(record::RunFolder{request.out}.result());
    print(common, render::run_page(result, request.out), json);
    if (!result.valid) complain("error", result.reason);
    return result.valid ? holds : no_verdict;
  };
}

}  // namespace

Command run_command() {
  return {"run",
          "Run agents on a task under a protocol, and score them",
          "handoff run tasks/cachetools --protocol serial --agent builtin --model $MODEL "
          "--base-url $URL",
          declare_run,
          true,
          {"html"}};
}

}  // namespace handoff::cli
