#pragma once

#include <functional>
#include <string>

#include "cli/flags.hpp"
#include "judge/environment.hpp"
#include "render/page.hpp"

namespace handoff::render {
struct Summary;
}

namespace handoff::cli {

/// The seconds that `--budget` stands for if it is not given.
inline constexpr double default_budget = 600;

Command check_command();
Command collide_command();
Command land_command();
Command hook_command();
Command init_command();
Command audit_command();
Command run_command();
Command chain_command();
Command campaign_command();
Command report_command();
Command task_command();
Command import_command();
Command benchmark_command();
Command demo_command();
Command cache_command();
Command doctor_command();
/// What runs when no command is named.
ExitCode show_overview(const Common& common);

/// That of --config, else that of the task that is named, else none.
Path config_file(const std::string& task, const Common& common);
judge::Options judge_options(const Common& common);
void print(const std::string& text);
/// Prints a result in the form that was asked for, and writes the files of --also.
void print(const Common& common, const render::Page& page, const std::string& json,
           const render::Summary* summary = nullptr);
/// To standard error. `level` is "error" or "warning".
void complain(const std::string& level, const std::string& message, const std::string& remedy = "");

}  // namespace handoff::cli
