#include <fmt/format.h>
#include <pugixml.hpp>

#include <algorithm>
#include <set>
#include <sstream>

#include "core/inert.hpp"
#include "core/selector.hpp"
#include "render/markdown.hpp"
#include "render/summary.hpp"

namespace handoff::render {
namespace {

using Item = Summary::Item;

/// GitHub takes a megabyte of summary, and shows ten annotations of a kind.
constexpr std::size_t most_summary_failures = 10;
constexpr std::size_t most_summary_explanations = 40;

std::span<const TestResult> first_failures(const Item& item) {
  return std::span(item.failing).first(std::min(item.failing.size(), most_summary_failures));
}

std::string failures_text(const Item& item) {
  std::string text;
  for (const auto& test : first_failures(item))
    text +=
        fmt::format("{} {}\n{}\n\n", to_string(test.outcome), test.id, head(test.message, 1500));
  if (item.failing.size() > most_summary_failures)
    text += fmt::format("and {} more", item.failing.size() - most_summary_failures);
  return trim(text);
}

/// XML has no way to write a control character, or a byte that is not UTF-8.
std::string for_xml(const std::string& text) {
  const std::string valid = inert_in_logs(printable(text));
  return replace_all(replace_all(valid, "\uFFFE", ""), "\uFFFF", "");
}

std::string command_text(const std::string& text) {
  return replace_all(replace_all(inert_in_logs(printable(text)), "%", "%25"), "\n", "%0A");
}

std::string command_property(const std::string& text) {
  return replace_all(replace_all(command_text(text), ":", "%3A"), ",", "%2C");
}

/// The test's file, and the line if its message names one there.
std::string place_of(const TestResult& test) {
  const std::string file = location_of(test.id);
  if (file == ".") return "";
  const std::size_t at = test.message.rfind(file + ":");
  std::string line = at == std::string::npos ? "" : test.message.substr(at + file.size() + 1);
  line.resize(std::min(line.size(), line.find_first_not_of("0123456789")));
  return "file=" + command_property(file) + "," + (line.empty() ? "" : "line=" + line + ",");
}

}  // namespace

std::string summary_junit(const Summary& summary) {
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
  suite.append_attribute("name") = "handoff";
  suite.append_attribute("tests") = summary.items.size();
  suite.append_attribute("failures") =
      std::ranges::count(summary.items, Item::Standing::fails, &Item::standing);
  suite.append_attribute("errors") = 0;
  suite.append_attribute("skipped") =
      std::ranges::count(summary.items, Item::Standing::tolerated, &Item::standing);
  for (const auto& item : summary.items) {
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("classname") = item.kind.c_str();
    test.append_attribute("name") = for_xml(item.name).c_str();
    if (item.standing == Item::Standing::passes) continue;
    pugi::xml_node reason =
        test.append_child(item.standing == Item::Standing::fails ? "failure" : "skipped");
    reason.append_attribute("message") =
        for_xml(trim(item.status + ". " + item.explanation)).c_str();
    reason.text() = for_xml(failures_text(item)).c_str();
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

std::string summary_markdown(const Summary& summary) {
  std::vector<Strings> rows;
  std::string details;
  std::size_t explained = 0;
  for (const auto& item : summary.items) {
    const bool passes = item.standing == Item::Standing::passes;
    rows.push_back({passes ? "✓" : "✗", item.kind, item.name, item.status});
    if (passes || ++explained > most_summary_explanations) continue;
    details += fmt::format("\n### {}: {}\n", as_markdown(item.name), item.status);
    if (!item.explanation.empty()) details += "\n" + as_markdown(item.explanation) + "\n";
    if (!item.failing.empty()) details += "\n" + markdown_block(failures_text(item));
  }
  if (!summary.notes.empty()) details += "\n";
  for (const auto& note : summary.notes) details += "- Note: " + as_markdown(note) + "\n";
  return "## Handoff: " + as_markdown(summary.headline) + "\n\n" +
         markdown_table({"", "Kind", "Name", "Status"}, rows) + details;
}

std::string summary_annotations(const Summary& summary) {
  std::string text;
  std::set<std::string> shown;
  for (const auto& item : summary.items) {
    if (item.standing == Item::Standing::passes) continue;
    const auto annotate = [&](const std::string& place, const std::string& message) {
      text += fmt::format("::{} {}title={}::{}\n",
                          item.standing == Item::Standing::fails ? "error" : "warning", place,
                          command_property(item.kind + " " + item.name + ": " + item.status),
                          command_text(trim(message)));
    };
    bool is_shown = item.kind == "suite" && !item.failing.empty();
    for (const auto& test : first_failures(item)) {
      if (!shown.insert(test.id).second) continue;
      annotate(place_of(test), item.explanation + "\n" + test.id + "\n" + test.message);
      is_shown = true;
    }
    if (!is_shown) annotate("", item.status + ". " + item.explanation);
  }
  for (const auto& note : summary.notes) text += "::notice::" + command_text(note) + "\n";
  return text;
}

}  // namespace handoff::render
