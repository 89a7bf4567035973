#include "cli/import.hpp"

#include "render/json.hpp"
#include "render/live.hpp"
#include "render/text.hpp"
#include "sys/error.hpp"

namespace handoff::cli {
namespace {

Action declare_import(Flags& flags) {
  const auto arguments = std::make_shared<ImportFlags>();
  arguments->declare(flags, "Where to write a folder for each task");
  return [arguments](const Common& common) {
    const tasks::ImportResult result = arguments->run(arguments->out);
    print(common, render::tasks_page(result.tasks), render::import_json(result));
    return result.refused.empty() ? holds : does_not_hold;
  };
}

}  // namespace

void ImportFlags::declare(Flags& flags, const std::string& about_out) {
  flags.required("benchmark", request.benchmark, join(tasks::benchmark_names(), "|"),
                 "The format of the tasks");
  flags.required("source", request.source, "DIR|URL",
                 "A checkout of the benchmark, or its git URL");
  flags.required("--out", out, "DIR", about_out);
  flags.repeatable("--only", request.only, "GLOB", "Only the tasks with such a name");
  flags.toggle("--force", request.force, "Replace files that differ");
}

tasks::ImportResult ImportFlags::run(const Path& folder) const {
  tasks::ImportResult result = render::with_progress([&](Progress progress) {
    tasks::ImportRequest whole = request;
    whole.out = folder;
    whole.progress = std::move(progress);
    return tasks::import_tasks(whole);
  });
  for (const auto& task : result.tasks) {
    if (!task.missing_overlays.empty())
      complain("warning", task.name + " cannot run without these overlays:",
               join(task.missing_overlays, "\n"));
    if (!task.warnings.empty()) complain("warning", task.name + ": " + join(task.warnings, " "));
  }
  for (const auto& [name, reason] : result.refused)
    complain("error", name + " is left out: " + reason);
  if (result.tasks.empty()) throw UsageError("no task could be imported");
  return result;
}

Command import_command() {
  return {"import", "Turn a published benchmark into tasks",
          "handoff import asyncodebench https://github.com/KaituoZhang/AsynCodeBench --out tasks",
          declare_import, false};
}

}  // namespace handoff::cli
