#include "cli/campaign.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "render/campaign.hpp"
#include "render/live.hpp"
#include "sys/error.hpp"

namespace handoff::cli {
namespace {

struct CampaignArguments {
  std::string file;
  std::string out;
  std::string engine = "local";
  std::string batch;
  bool dry_run = false;
  bool no_wait = false;
  bool pull = false;
};

ExitCode start_campaign(const CampaignArguments& arguments, const Common& common) {
  if (!common.config.empty())
    throw UsageError("a campaign takes no --config", "Its file names the tasks.");
  campaign::CampaignRequest request{
      arguments.file,     arguments.out,     arguments.engine == "slurm",
      !arguments.no_wait, arguments.dry_run, judge_options(common)};
  request.options.pull = arguments.pull;
  if (arguments.no_wait && !request.on_slurm)
    throw UsageError("--no-wait goes with --engine slurm");
  if (!arguments.batch.empty()) {
    const CellState state = campaign::run_batch_cell(request, arguments.batch);
    if (state.status == CellStatus::valid) return holds;
    complain("error", state.reason.empty() ? "the campaign's budget is spent" : state.reason);
    return no_verdict;
  }
  const CampaignResult result = run_with_progress(request);
  print(common, render::campaign_page(result), render::campaign_json(result));
  const bool is_whole = result.count(CellStatus::valid) == result.runs.size();
  return is_whole || arguments.dry_run || arguments.no_wait ? holds : no_verdict;
}

Action declare_campaign(Flags& flags) {
  const auto arguments = std::make_shared<CampaignArguments>();
  flags.required("file", arguments->file, "FILE", "The tasks, agents, protocols and repeats");
  flags.choice("--engine", arguments->engine, {"local", "slurm"},
               "Where to run; by default on this machine's cores");
  flags.toggle("--dry-run", arguments->dry_run,
               "Show the matrix and the most that it can spend, and run nothing");
  flags.text("--out", arguments->out, "DIR",
             "Where to record the runs, in place of the file's `out`");
  flags.toggle("--no-wait", arguments->no_wait, "Slurm: submit the jobs, and end");
  flags.toggle("--pull", arguments->pull,
               "Download the tasks' images if the engine does not have them");
  flags.text("--batch", arguments->batch, "FILE", "Slurm's jobs are started with this");
  return [arguments](const Common& common) { return start_campaign(*arguments, common); };
}

}  // namespace

CampaignResult run_with_progress(campaign::CampaignRequest request) {
  render::Panel panel;
  request.watcher = [&](const Standing& standing) { render::follow_campaign(panel, standing); };
  return campaign::run_campaign(request);
}

Command campaign_command() {
  return {"campaign", "Run a matrix of tasks, agents and protocols, here or on Slurm",
          "handoff campaign plan.toml --jobs 4", declare_campaign};
}

}  // namespace handoff::cli
