#include "cli/commands.hpp"
#include "render/json.hpp"
#include "render/text.hpp"
#include "sys/error.hpp"

namespace handoff::cli {
namespace {

struct Arguments {
  std::string benchmark;
  std::string source;
  std::string out;
  bool force = false;
};

Action declare(Flags& flags) {
  const auto arguments = std::make_shared<Arguments>();
  flags.required("benchmark", arguments->benchmark, "asyncodebench",
                 "The one benchmark that can be imported");
  flags.required("source", arguments->source, "DIR|URL",
                 "A checkout of the benchmark, or its git URL");
  flags.required("--out", arguments->out, "DIR", "Where to write a folder for each task");
  flags.toggle("--force", arguments->force, "Replace files that differ");
  return [arguments](const Common& common) {
    if (lower_case(arguments->benchmark) != "asyncodebench") {
      throw UsageError("unknown benchmark '" + arguments->benchmark + "'",
                       "The one that can be imported is asyncodebench.");
    }
    const auto tasks =
        tasks::import_asyncodebench(arguments->source, arguments->out, arguments->force);
    for (const auto& task : tasks) {
      if (!task.missing_overlays.empty())
        complain("warning", task.name + " cannot run without these overlays:",
                 join(task.missing_overlays, "\n"));
    }
    print(common, render::tasks_page(tasks), render::tasks_json(tasks));
    return holds;
  };
}

}  // namespace

Command import_command() {
  return {"import", "Turn a published benchmark into tasks",
          "handoff import asyncodebench https://github.com/KaituoZhang/AsynCodeBench --out tasks",
          declare, false};
}

}  // namespace handoff::cli
