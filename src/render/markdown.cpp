#include "render/markdown.hpp"

#include "core/inert.hpp"

namespace handoff::render {
namespace {

std::string markdown_row(Strings cells) {
  for (auto& cell : cells) cell = as_markdown(cell);
  return "| " + join(cells, " | ") + " |\n";
}

}  // namespace

std::string as_markdown(const std::string& text) {
  std::string escaped;
  for (const char letter : replace_all(printable(text), "\n", " ")) {
    if (contains("<>&@", {&letter, 1})) {
      escaped += "&#" + std::to_string(letter) + ";";
    } else {
      escaped +=
          contains("\\`*_[]|~#!$:", {&letter, 1}) ? std::string{'\\', letter} : std::string{letter};
    }
  }
  return replace_all(escaped, "www.", "www&#46;");
}

std::string markdown_table(const Strings& headings, const std::vector<Strings>& rows) {
  std::string text = markdown_row(headings) + markdown_row(Strings(headings.size(), "---"));
  for (const auto& cells : rows) text += markdown_row(cells);
  return text;
}

std::string markdown_block(const std::string& text) {
  const std::string content = inert_in_logs(printable(text));
  std::string fence = "```";
  while (contains(content, fence)) fence += '`';
  return fence + "text\n" + content + "\n" + fence + "\n";
}

}  // namespace handoff::render
