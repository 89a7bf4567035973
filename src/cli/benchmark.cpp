#include "cli/campaign.hpp"
#include "cli/import.hpp"
#include "cli/run_flags.hpp"
#include "config/config.hpp"
#include "config/protocol.hpp"
#include "render/campaign.hpp"
#include "render/html.hpp"
#include "render/report.hpp"
#include "sys/error.hpp"

namespace handoff::cli {
namespace {

struct BenchmarkArguments {
  ImportFlags import;
  AgentChoice agent;
  Strings protocols;
  std::optional<int> repeats;
  bool dry_run = false;
};

/// A campaign's file has another folder than the one in which the command was given.
std::string from_anywhere(const std::string& name) {
  return config::names_a_file(name) ? fs::absolute(name).lexically_normal().string() : name;
}

std::string campaign_text(const BenchmarkArguments& arguments,
                          const std::vector<tasks::WrittenTask>& tasks) {
  Strings folders;
  bool all_have_units = true;
  for (const auto& task : tasks) {
    if (!task.missing_overlays.empty()) continue;
    folders.push_back("tasks/" + task.name);
    all_have_units = all_have_units && (task.specialists > 0 || task.requests > 0);
  }
  if (folders.empty())
    throw UsageError("no task can run without its overlays",
                     "Give a full checkout of the release.");
  Strings protocols = arguments.protocols;
  if (protocols.empty()) protocols = all_have_units ? config::protocol_names() : Strings{"single"};
  for (auto& each : protocols) each = from_anywhere(each);
  const AgentChoice& agent = arguments.agent;
  const std::string name = agent.name.empty() ? "command" : Path(agent.name).stem().string();
  std::string text = "format = 1\nout = \"runs\"\ntasks = " + config::to_toml(folders) +
                     "\nprotocols = " + config::to_toml(protocols) +
                     "\nrepeats = " + std::to_string(arguments.repeats.value_or(1)) +
                     "\n\n[agents." + config::to_toml_string(name) + "]\n";
  for (const auto& [key, value] : {std::pair{"agent", from_anywhere(agent.name)},
                                   {"command", agent.command},
                                   {"model", agent.model},
                                   {"base_url", agent.base_url}}) {
    if (!value.empty()) text += key + (" = " + config::to_toml_string(value)) + "\n";
  }
  return text;
}

ExitCode run_benchmark(const BenchmarkArguments& arguments, const Common& common) {
  if (!common.config.empty())
    throw UsageError("`benchmark` takes no --config", "Each task has its own.");
  if (arguments.agent.name.empty() == arguments.agent.command.empty())
    throw UsageError("give one of --agent NAME and --agent-command CMD",
                     "To try it with no model: --agent reference");
  const Path out = arguments.import.out;
  const tasks::ImportResult imported = arguments.import.run(out / "tasks");
  const Path file = out / "campaign.toml";
  const std::string text = campaign_text(arguments, imported.tasks);
  if (!arguments.import.request.force && sys::is_file(file) && sys::read_file(file) != text) {
    throw UsageError(file.string() + " exists and differs",
                     "Run it with `handoff campaign`, or add --force to replace it.");
  }
  sys::write_file(file, text);
  CampaignResult result = run_with_progress(
      {.file = file, .dry_run = arguments.dry_run, .options = judge_options(common)});
  if (analysis::Readings readings =
          arguments.dry_run ? analysis::Readings() : analysis::read_runs({result.out});
      !readings.runs.empty()) {
    sys::write_file(out / "report.html",
                    render::report_html(analysis::analyse(std::move(readings), {}, {}, 0)));
    result.notes.push_back("The report is " + (out / "report.html").string() + ".");
  }
  print(common, render::campaign_page(result), render::campaign_json(result));
  return arguments.dry_run || result.count(CellStatus::valid) == result.runs.size() ? holds
                                                                                    : no_verdict;
}

Action declare_benchmark(Flags& flags) {
  const auto arguments = std::make_shared<BenchmarkArguments>();
  arguments->import.declare(flags, "For the tasks, campaign.toml, the runs and report.html");
  declare_agent(flags, "--agent", "--", arguments->agent, "The");
  flags.repeatable("--protocol", arguments->protocols, "NAME",
                   "One to run; by default all that the tasks allow");
  flags.count("--repeats", arguments->repeats, 1, "Of each run; by default 1");
  flags.toggle("--dry-run", arguments->dry_run, "Import, show the matrix, and run nothing");
  return [arguments](const Common& common) { return run_benchmark(*arguments, common); };
}

}  // namespace

Command benchmark_command() {
  return {"benchmark", "Import a published benchmark, run it, and write the report",
          "handoff benchmark asyncodebench https://github.com/KaituoZhang/AsynCodeBench --out "
          "study --agent reference",
          declare_benchmark};
}

}  // namespace handoff::cli
