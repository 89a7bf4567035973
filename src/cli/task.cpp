#include "cli/commands.hpp"
#include "render/authoring.hpp"
#include "render/json.hpp"
#include "render/live.hpp"
#include "render/text.hpp"
#include "sys/error.hpp"
#include "tasks/stale.hpp"

namespace handoff::cli {
namespace {

struct TaskArguments {
  std::string kind;
  std::string source;
  std::string commit;
  std::string out;
  std::optional<double> budget;
  std::optional<int> units;
  std::optional<int> limit;
  bool offline = false;
};

author::NewTask make_with_progress(const TaskArguments& arguments, const Common& common) {
  render::Panel panel;
  return author::make_task(
      {.config = common.config,
       .commit = arguments.commit.empty() ? arguments.source : arguments.commit,
       .out = arguments.out,
       .options = judge_options(common),
       .budget = Seconds(arguments.budget.value_or(default_budget)),
       .most_units =
           static_cast<std::size_t>(arguments.units.value_or(discover::default_most_units)),
       .progress = std::bind_front(&render::Panel::show_step, &panel)});
}

ExitCode new_task(TaskArguments arguments, Common common) {
  // What is a folder names the repository, and anything else a commit.
  if (sys::is_folder(arguments.source)) {
    arguments.out = fs::absolute(arguments.out);
    if (!common.config.empty()) common.config = fs::absolute(common.config);
    fs::current_path(std::exchange(arguments.source, ""));
  }
  if (!arguments.source.empty() && !arguments.commit.empty())
    throw UsageError("there is no folder " + arguments.source);
  const author::NewTask task = make_with_progress(arguments, common);
  print(common, render::new_task_page(task), render::new_task_json(task));
  return task.soundness.holds() ? holds : does_not_hold;
}

author::HistoryChain mine_with_progress(const TaskArguments& arguments, const Common& common) {
  render::Panel panel;
  return author::make_chain({.config = common.config,
                             .range = arguments.source,
                             .out = arguments.out,
                             .most = static_cast<std::size_t>(arguments.limit.value_or(0)),
                             .options = judge_options(common),
                             .progress = std::bind_front(&render::Panel::show_step, &panel)});
}

ExitCode chain_task(const TaskArguments& arguments, const Common& common) {
  const author::HistoryChain chain = mine_with_progress(arguments, common);
  print(common, render::history_chain_page(chain), render::history_chain_json(chain));
  return chain.requests.empty() ? does_not_hold : holds;
}

ExitCode stale_tasks(const TaskArguments& arguments, const Common& common) {
  const auto tasks = tasks::write_stale_tasks(arguments.out, !arguments.offline);
  print(common, render::tasks_page(tasks), render::tasks_json(tasks));
  return holds;
}

Action declare_task(Flags& flags) {
  const auto arguments = std::make_shared<TaskArguments>();
  flags.required("kind", arguments->kind, "new|chain|stale",
                 "new: from this repository, by stubbing its units or from one commit\n"
                 "chain: a request for each commit that brings new tests\n"
                 "stale: ready-made ones, in which an interface changes under another agent");
  flags.text("source", arguments->source, "SOURCE",
             "new: a repository's folder, or a commit of this one; chain: A..B");
  flags.required("--out", arguments->out, "DIR", "The task's folder; stale: one that holds them");
  flags.text("--commit", arguments->commit, "REV", "new: the task is to make this commit's change");
  flags.number("--budget", arguments->budget, 1, 1e9,
               "new: seconds in which to find handoffs; by default 600");
  flags.count("--units", arguments->units, 2, "new: the most units to propose; by default 8");
  flags.count("--limit", arguments->limit, 1, "chain: stop after this many requests");
  flags.toggle("--offline", arguments->offline,
               "stale: leave out the tasks on Django, which pip has to download");
  return [arguments](const Common& common) {
    const std::string kind = lower_case(arguments->kind);
    if (kind == "new") return new_task(*arguments, common);
    if (kind == "chain") return chain_task(*arguments, common);
    if (kind == "stale") return stale_tasks(*arguments, common);
    throw UsageError("unknown kind of task '" + arguments->kind + "'",
                     suggest(kind, Strings{"new", "chain", "stale"}));
  };
}

}  // namespace

Command task_command() {
  return {"task", "Make benchmark tasks", "handoff task new --out ../tasks/mine", declare_task};
}

}  // namespace handoff::cli
