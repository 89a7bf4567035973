#pragma once

#include <functional>
#include <string>

#include "cli/flags.hpp"
#include "judge/site.hpp"
#include "render/page.hpp"

namespace handoff::cli {

Command check_command();
Command collide_command();
Command run_command();
Command task_command();
Command import_command();
Command demo_command();
Command doctor_command();

judge::Options judge_options(const Common& common);
/// Prints a result in the form that was asked for.
void print(const Common& common, const render::Page& page, const std::string& json);
/// To standard error. `level` is "error" or "warning".
void complain(const std::string& level, const std::string& message, const std::string& remedy = "");

}  // namespace handoff::cli
