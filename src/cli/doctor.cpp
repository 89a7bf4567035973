#include <algorithm>

#include "cli/commands.hpp"
#include "render/json.hpp"
#include "render/text.hpp"

namespace handoff::cli {
namespace {

Action declare_doctor(Flags& /*flags*/) {
  return [](const Common& common) {
    const auto findings = doctor::examine_machine(common.config, judge_options(common).sandbox);
    print(common, render::doctor_page(findings), render::doctor_json(findings));
    return std::ranges::all_of(findings, [](const auto& each) { return each.ok || !each.required; })
               ? holds
               : no_verdict;
  };
}

}  // namespace

Command doctor_command() {
  return {"doctor", "Try the test commands that are found, and say how to fix what fails",
          "handoff doctor", declare_doctor};
}

}  // namespace handoff::cli
