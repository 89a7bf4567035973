#include "render/markdown.hpp"
#include "render/report.hpp"

namespace handoff::render {
namespace {

constexpr std::size_t longest_cell = 70;

Row row_of(const Strings& cells, Tone tone, std::size_t longest) {
  Row row;
  for (const auto& cell : cells)
    row.push_back({{head(replace_all(cell, "\n", " "), longest), tone}});
  return row;
}

}  // namespace

Page report_page(const analysis::Report& report) {
  Page page;
  for (const auto& finding : findings_of(report)) page.line({finding});
  for (const auto& table : report_tables(report)) {
    page.gap();
    page.line({{table.title, Tone::strong}});
    page.line({{table.note, Tone::faint}});
    const std::size_t longest = table.headings.size() > 2 ? longest_cell : std::string::npos;
    std::vector<Row> rows{row_of(table.headings, Tone::faint, longest)};
    for (const auto& cells : table.rows) rows.push_back(row_of(cells, Tone::plain, longest));
    page.table(rows);
  }
  return page;
}

std::string report_markdown(const analysis::Report& report) {
  std::string text = "# Handoff report\n\n";
  for (const auto& finding : findings_of(report)) text += "- " + as_markdown(finding) + "\n";
  for (const auto& table : report_tables(report)) {
    text += "\n## " + table.title + "\n\n" + as_markdown(table.note) + "\n\n" +
            markdown_table(table.headings, table.rows);
  }
  return text;
}

}  // namespace handoff::render
