#include "cli/commands.hpp"
#include "render/json.hpp"
#include "render/live.hpp"
#include "render/summary.hpp"
#include "render/text.hpp"
#include "sys/error.hpp"

namespace handoff::cli {
namespace {

struct CollideArguments {
  collide::CollideRequest request;
  std::string mine;
};

ExitCode mine(const CollideArguments& arguments, const Common& common) {
  const collide::CollideRequest& request = arguments.request;
  if (!request.branches.empty() || !request.base.empty() || !request.new_branch.empty() ||
      request.each || !request.accept.empty()) {
    throw UsageError("--mine finds its own pairs and bases",
                     "Give it no branches, --base, --each, --accept or --branch.");
  }
  Strings formats{common.format};
  for (const auto& [format, file] : common.also) formats.push_back(format);
  if (has(formats, "junit") || has(formats, "markdown") || has(formats, "github"))
    throw UsageError("--mine gives no verdicts for a CI system", "Ask for text, json or html.");
  const collide::PairStudy study = render::with_progress([&](const Progress& progress) {
    return collide::study_history(arguments.mine, common.config, judge_options(common), progress);
  });
  print(common, render::study_page(study), render::study_json(study));
  return study.measured() == 0 ? no_verdict : holds;
}

Action declare_collide(Flags& flags) {
  const auto arguments = std::make_shared<CollideArguments>();
  collide::CollideRequest& request = arguments->request;
  flags.words("branches", request.branches, "BRANCH",
              "Branches, worktree folders or patch files; by default every linked worktree");
  flags.text("--base", request.base, "REV",
             "What they land on; by default what the main worktree has checked out");
  flags.toggle("--each", request.each, "Also test each one alone");
  flags.toggle("--pairs", request.pairs, "Also test every pair, and measure its interference");
  flags.repeatable("--accept", request.accept, "ID|TEST",
                   "Let this handoff's contract change, or these tests go or stay unverified");
  flags.text("--mine", arguments->mine, "A..B",
             "Instead, measure interference between changes of this history");
  flags.text("--branch", request.new_branch, "NAME", "Write the landable merge to this new branch");
  return [arguments](const Common& common) {
    if (!arguments->mine.empty()) return mine(*arguments, common);
    const collide::CollideResult result = render::with_progress([&](const Progress& progress) {
      collide::CollideRequest asked = arguments->request;
      asked.config = common.config;
      asked.options = judge_options(common);
      asked.progress = progress;
      return collide::collide(asked);
    });
    const render::Summary summary = render::summary_of(result.fleet);
    print(common, render::collide_page(result), render::collide_json(result), &summary);
    return result.fleet.has_waiting() ? does_not_hold : holds;
  };
}

}  // namespace

Command collide_command() {
  return {"collide",
          "Say which branches can land now, and which pass alone but fail together",
          "handoff collide --branch ready",
          declare_collide,
          true,
          {"html", "junit", "markdown", "github"}};
}

}  // namespace handoff::cli
