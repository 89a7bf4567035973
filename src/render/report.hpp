#pragma once

#include <string>
#include <vector>

#include "analysis/report.hpp"
#include "render/page.hpp"
#include "sys/json_fwd.hpp"

namespace handoff::render {

/// Figures as people read them.
struct ReportTable {
  std::string title;
  std::string note;
  Strings headings;
  std::vector<Strings> rows;
};

/// Those that have rows.
std::vector<ReportTable> report_tables(const analysis::Report& report);
/// What the figures say, in sentences.
Strings findings_of(const analysis::Report& report);

Page report_page(const analysis::Report& report);
std::string report_markdown(const analysis::Report& report);
Json report_fields(const analysis::Report& report);
/// A row for each model and setting.
std::string report_csv(const analysis::Report& report);
/// A row for each value of each run, handoff and checkpoint.
std::string report_long_csv(const analysis::Report& report);

/// "61% (48% to 73%)", "+12 (+3 to +20)" in points of percentage, and "1.4M".
std::string rate_text(const analysis::Estimate& estimate);
std::string points_text(const analysis::Estimate& estimate);
std::string amount_text(std::optional<double> amount);

}  // namespace handoff::render
