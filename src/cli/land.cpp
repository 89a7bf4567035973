#include "land/land.hpp"

#include "cli/commands.hpp"
#include "cli/run_flags.hpp"
#include "render/json.hpp"
#include "render/live.hpp"
#include "render/text.hpp"
#include "sys/error.hpp"

namespace handoff::cli {
namespace {

struct LandArguments {
  land::LandRequest request;
  std::optional<int> repairs;
  bool undo = false;
};

land::LandRequest request_of(const LandArguments& arguments, const Common& common) {
  land::LandRequest request = arguments.request;
  const bool has_agent = !request.agent.name.empty() || !request.agent.command.empty();
  if (arguments.undo && (!request.branches.empty() || request.all || request.squash ||
                         request.dry_run || has_agent || !request.accept.empty()))
    throw UsageError("--undo takes back the whole of the last landing",
                     "Give it only --onto or --push.");
  if (!has_agent && (arguments.repairs || request.deadline))
    throw UsageError("--repairs and --deadline are for an agent",
                     "Add --agent NAME or --agent-command CMD.");
  request.config = common.config;
  request.options = judge_options(common);
  request.repairs = arguments.repairs.value_or(request.repairs);
  return request;
}

Action declare_land(Flags& flags) {
  const auto arguments = std::make_shared<LandArguments>();
  land::LandRequest& request = arguments->request;
  flags.words("branches", request.branches, "BRANCH",
              "What to land, the most wanted first; in a linked worktree, by default its branch");
  flags.toggle("--all", request.all, "Land the branches of all linked worktrees");
  flags.text("--onto", request.onto, "BRANCH",
             "The target; by default what the main worktree has checked out");
  flags.toggle("--squash", request.squash, "Make one commit of each branch, in place of a merge");
  flags.toggle("--push", request.push, "Test on top of what the remote has, and push the result");
  flags.toggle("--dry-run", request.dry_run,
               "Test, and say what would land; move and repair nothing");
  flags.toggle("--undo", arguments->undo, "Take back the last landing");
  flags.repeatable("--accept", request.accept, "ID|TEST",
                   "Let this handoff's contract change, or these tests go or stay unverified");
  declare_agent(flags, "--agent", "--", request.agent, "For repairs, the");
  flags.count("--repairs", arguments->repairs, 1, "Attempts to repair one branch; by default 2");
  flags.number("--deadline", request.deadline, 0.001, 1e9, "Seconds for one attempt");
  return [arguments](const Common& common) {
    const land::LandResult result = render::with_progress([&](const Progress& progress) {
      land::LandRequest asked = request_of(*arguments, common);
      asked.progress = progress;
      return arguments->undo ? land::undo(asked) : land::land(asked);
    });
    print(common, render::land_page(result), render::land_json(result));
    if (!result.problem.empty()) {
      complain("error", result.problem, result.remedy);
      return no_verdict;
    }
    return result.waiting.empty() ? holds : does_not_hold;
  };
}

}  // namespace

Command land_command() {
  return {"land",
          "Land the most branches that pass together, and repair those that collide",
          "handoff land --all",
          declare_land,
          true,
          {"html"}};
}

}  // namespace handoff::cli
