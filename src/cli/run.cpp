#include "bench/run.hpp"

#include <fmt/chrono.h>

#include "bench/protocols.hpp"
#include "cli/commands.hpp"
#include "config/config.hpp"
#include "record/run_folder.hpp"
#include "render/json.hpp"
#include "render/live.hpp"
#include "render/text.hpp"
#include "sys/error.hpp"

namespace handoff::cli {
namespace {

struct Arguments {
  bench::RunRequest request;
  std::string task;
  std::string out;
  std::string prompts;
  Strings expose;
  bool pull = false;
  std::optional<int> retries;
  std::optional<int> responses;
  std::optional<int> tokens;
  std::optional<double> seconds;
  std::optional<double> cost;
};

Path new_run_folder(const bench::RunRequest& request) {
  if (request.resume) throw UsageError("--resume needs --out, the folder of the run");
  const std::string task = replace_all(request.config.task.value_or(TaskSettings{}).name, "/", "-");
  const std::string stem = fmt::format("handoff-runs/{}-{}-{:%Y%m%d-%H%M%S}", task,
                                       request.protocol, fmt::localtime(std::time(nullptr)));
  return sys::unused_path(stem);
}

bench::RunRequest request_from(const Arguments& arguments, const Common& common) {
  bench::RunRequest request = arguments.request;
  const Path file = config_file(arguments.task, common);
  request.config = config::load(file);
  request.task_folder = fs::absolute(file).parent_path();
  request.out = arguments.out.empty() ? new_run_folder(request) : Path(arguments.out);
  request.prompts = arguments.prompts;
  if (!arguments.prompts.empty() && !sys::is_folder(request.prompts))
    throw UsageError("there is no folder " + arguments.prompts);
  request.retries = arguments.retries.value_or(request.retries);
  request.options = judge_options(common);
  request.options.pull = arguments.pull;
  for (const auto& path : arguments.expose)
    request.config.tests.expose.push_back(fs::absolute(path).lexically_normal());

  Budget& budget = request.config.budget;
  if (arguments.responses) budget.responses = *arguments.responses;
  if (arguments.seconds) budget.seconds = budget.repair_seconds = *arguments.seconds;
  if (arguments.tokens) budget.tokens = arguments.tokens;
  if (arguments.cost) budget.cost = arguments.cost;
  return request;
}

RunResult run_with_live_view(bench::RunRequest request) {
  render::Panel panel;
  request.listener = [&](const Event& event, const History& history) {
    render::follow_run(panel, event, history);
  };
  return bench::run_task(std::move(request));
}

void declare_agent(Flags& flags, const std::string& prefix, bench::AgentChoice& choice,
                   const std::string& whose) {
  flags.text(prefix + "agent", choice.name, "NAME",
             whose + " agent: builtin, reference, none, a preset's name or its file");
  flags.text(prefix + "agent-command", choice.command, "CMD",
             whose + " agent as a shell command, given the prompt on standard input");
  flags.text(prefix + "model", choice.model, "NAME", whose + " model");
  flags.text(prefix + "base-url", choice.base_url, "URL", whose + " model's endpoint");
}

Action declare(Flags& flags) {
  const auto arguments = std::make_shared<Arguments>();
  bench::RunRequest& request = arguments->request;
  flags.required("task", arguments->task, "DIR", "A folder that holds the task's handoff.toml");
  flags.required("--protocol", request.protocol, "NAME", join(bench::protocol_names(), ", "));
  declare_agent(flags, "--", request.agent, "The");
  declare_agent(flags, "--manager-", request.manager, "The manager's");
  flags.toggle("--notice", request.notice,
               "Under async-private, tell each consumer its producers' finished changes");
  flags.text("--out", arguments->out, "DIR",
             "Where to record the run; by default a new folder in handoff-runs");
  flags.toggle("--resume", request.resume,
               "Go on with the run in --out, with the budgets that it began with");
  flags.count("--max-responses", arguments->responses, 1, "Model responses in one agent's round");
  flags.number("--deadline", arguments->seconds, 0.001, 1e9, "Seconds for one agent's round");
  flags.count("--max-tokens", arguments->tokens, 1, "Tokens in the whole run");
  flags.number("--max-cost", arguments->cost, 1e-9, 1e9,
               "Cost of the whole run; it needs the model's prices");
  flags.count("--retries", arguments->retries, 0,
              "How often a throttled or failed model call is tried again");
  flags.text("--prompts", arguments->prompts, "DIR", "A folder of prompts that replace ours");
  flags.repeatable("--expose", arguments->expose, "PATH",
                   "Show this in the sandbox too, read-only");
  flags.toggle("--pull", arguments->pull,
               "Download the task's image if the engine does not have it");
  return [arguments](const Common& common) {
    const bench::RunRequest made = request_from(*arguments, common);
    const RunResult result = run_with_live_view(made);
    const std::string json = render::run_json(result);
    sys::write_file(record::RunFolder{made.out}.result(), json);
    print(common, render::run_page(result, made.out), json);
    if (!result.valid) complain("error", result.reason);
    return result.valid ? holds : no_verdict;
  };
}

}  // namespace

Command run_command() {
  return {"run", "Run agents on a task under a protocol, and score them",
          "handoff run tasks/cachetools --protocol serial --agent builtin --model M --base-url URL",
          declare};
}

}  // namespace handoff::cli
