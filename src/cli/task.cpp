#include "author/stale.hpp"
#include "cli/commands.hpp"
#include "render/json.hpp"
#include "render/text.hpp"
#include "sys/error.hpp"

namespace handoff::cli {
namespace {

struct Arguments {
  std::string kind;
  std::string out;
  bool offline = false;
};

Action declare(Flags& flags) {
  const auto arguments = std::make_shared<Arguments>();
  flags.required("kind", arguments->kind, "KIND",
                 "stale: an interface changes while another agent builds on it");
  flags.required("--out", arguments->out, "DIR", "Where to write a folder for each task");
  flags.toggle("--offline", arguments->offline,
               "Leave out the tasks on Django, which pip has to download");
  return [arguments](const Common& common) {
    if (lower_case(arguments->kind) != "stale")
      throw UsageError("unknown kind of task '" + arguments->kind + "'",
                       "The one that can be made is stale.");
    const auto tasks = author::write_stale_tasks(arguments->out, !arguments->offline);
    print(common, render::tasks_page(tasks), render::tasks_json(tasks));
    return holds;
  };
}

}  // namespace

Command task_command() {
  return {"task", "Make benchmark tasks", "handoff task stale --out tasks", declare, false};
}

}  // namespace handoff::cli
