#pragma once

#include <string>

#include "analysis/report.hpp"

/// One file that needs no network: assets/page, with a result as JSON inside it. Whatever the
/// result holds, the page shows as text.
namespace handoff::render {

std::string report_html(const analysis::Report& report);
/// From the JSON of `check`, `collide`, `run` or `chain`.
std::string result_html(const std::string& command, const std::string& json);

}  // namespace handoff::render
