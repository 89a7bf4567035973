#include "cli/commands.hpp"
#include "render/authoring.hpp"
#include "render/live.hpp"

namespace handoff::cli {
namespace {

struct AuditArguments {
  std::string task;
  std::optional<double> budget;
  bool pull = false;
};

discover::AuditResult audit_with_progress(const AuditArguments& arguments, const Common& common) {
  render::Panel panel;
  discover::AuditRequest request{.config = config_file(arguments.task, common),
                                 .options = judge_options(common),
                                 .budget = Seconds(arguments.budget.value_or(default_budget)),
                                 .progress = std::bind_front(&render::Panel::show_step, &panel)};
  request.options.pull = arguments.pull;
  return discover::audit(request);
}

Action declare_audit(Flags& flags) {
  const auto arguments = std::make_shared<AuditArguments>();
  flags.text("task", arguments->task, "DIR", "A task's folder; by default, the working tree");
  flags.number("--budget", arguments->budget, 1, 1e9,
               "Seconds in which to search the suite for better tests; by default 600");
  flags.toggle("--pull", arguments->pull,
               "Download the task's image if the engine does not have it");
  return [arguments](const Common& common) {
    const discover::AuditResult result = audit_with_progress(*arguments, common);
    print(common, render::audit_page(result), render::audit_json(result));
    return result.holds() ? holds : does_not_hold;
  };
}

}  // namespace

Command audit_command() {
  return {"audit", "Prove that each handoff's tests need both of its sides", "handoff audit",
          declare_audit};
}

}  // namespace handoff::cli
