#include "cli/commands.hpp"
#include "render/json.hpp"
#include "render/live.hpp"
#include "render/summary.hpp"
#include "render/text.hpp"

namespace handoff::cli {
namespace {

struct CheckArguments {
  check::CheckRequest request;
  std::optional<double> min_adpr;
  bool no_suite = false;
};

check::CheckResult check_with_progress(const CheckArguments& arguments, const Common& common) {
  render::Panel panel;
  check::CheckRequest request = arguments.request;
  request.config = common.config;
  request.min_adpr = arguments.min_adpr.value_or(request.min_adpr);
  request.suite = !arguments.no_suite;
  request.options = judge_options(common);
  request.progress = std::bind_front(&render::Panel::show_bar, &panel);
  return check::check(request);
}

Action declare_check(Flags& flags) {
  const auto arguments = std::make_shared<CheckArguments>();
  check::CheckRequest& request = arguments->request;
  flags.text("revision", request.revision, "REV|A..B",
             "What to judge; by default the working tree, untracked files included");
  flags.words("--merge", request.merge, "BRANCH",
              "Merge these in turn, in memory, and judge each result");
  flags.text("--trust", request.trust, "REV",
             "Also compare it with this revision, under that one's tests and settings");
  flags.repeatable("--accept", request.accept, "ID|TEST",
                   "Let this handoff's contract change, or these tests go or stay unverified");
  flags.repeatable("--only", request.only, "ID", "Judge only this handoff, and not the suite");
  flags.number("--min-adpr", arguments->min_adpr, 0, 1,
               "The share of handoffs that must be closed; by default 1");
  flags.toggle("--affected", request.affected,
               "Run only the tests whose inputs have changed since an earlier such run");
  flags.toggle("--no-suite", arguments->no_suite, "Run only the handoffs' tests");
  return [arguments](const Common& common) {
    const check::CheckResult result = check_with_progress(*arguments, common);
    const render::Summary summary = render::summary_of(result);
    print(common, render::check_page(result), render::check_json(result), &summary);
    return result.holds() ? holds : does_not_hold;
  };
}

}  // namespace

Command check_command() {
  return {"check",
          "Test the working tree, a commit or a merge, and give a verdict",
          "handoff check main --merge agent/a agent/b",
          declare_check,
          true,
          {"html", "junit", "markdown", "github"}};
}

}  // namespace handoff::cli
