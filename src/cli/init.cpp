#include "cli/commands.hpp"
#include "render/authoring.hpp"
#include "render/live.hpp"

namespace handoff::cli {
namespace {

struct InitArguments {
  std::string task;
  std::optional<double> budget;
  std::optional<int> units;
  bool dry_run = false;
};

discover::InitResult init_with_progress(const InitArguments& arguments, const Common& common) {
  render::Panel panel;
  return discover::init({.config = config_file(arguments.task, common),
                         .options = judge_options(common),
                         .budget = Seconds(arguments.budget.value_or(default_budget)),
                         .most_units = static_cast<std::size_t>(
                             arguments.units.value_or(discover::default_most_units)),
                         .dry_run = arguments.dry_run,
                         .progress = std::bind_front(&render::Panel::show_step, &panel)});
}

Action declare_init(Flags& flags) {
  const auto arguments = std::make_shared<InitArguments>();
  flags.text("task", arguments->task, "DIR",
             "Add to this task's handoff.toml, going by its reference");
  flags.number("--budget", arguments->budget, 1, 1e9, "Seconds to aim for; by default 600");
  flags.count("--units", arguments->units, 2, "The most units to propose; by default 8");
  flags.toggle("--dry-run", arguments->dry_run, "Show what would be added, and write nothing");
  return [arguments](const Common& common) {
    const discover::InitResult result = init_with_progress(*arguments, common);
    print(common, render::init_page(result), render::init_json(result));
    return holds;
  };
}

}  // namespace

Command init_command() {
  return {"init", "Find where one part relies on another (a handoff), and write handoff.toml",
          "handoff init --budget 120", declare_init};
}

}  // namespace handoff::cli
