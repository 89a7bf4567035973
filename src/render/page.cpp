#include "render/page.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/inert.hpp"
#include "sys/environment.hpp"

namespace handoff::render {
namespace {

std::string one_line(const Span& span) { return replace_all(printable(span.text), "\n", " "); }

std::size_t width_of(const Line& cell) {
  std::size_t width = 0;
  for (const auto& span : cell) {
    width += static_cast<std::size_t>(std::ranges::count_if(
        one_line(span), [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; }));
  }
  return width;
}

}  // namespace

void Page::gap() {
  if (!lines_.empty() && !lines_.back().empty()) line();
}

void Page::block(std::string_view text, std::size_t indent, std::size_t most_lines, Tone tone) {
  constexpr std::size_t longest_line = 400;
  const Strings all = split(printable(text), '\n');
  for (std::size_t index = 0; index < all.size() && index <= most_lines; ++index) {
    line({std::string(indent, ' '),
          {index < most_lines ? head(all[index], longest_line) : "[...]", tone}});
  }
}

void Page::verbatim(std::string_view text, std::size_t indent) {
  for (const auto& each : split(replace_all(std::string(text), "\n\n", "\n \n"), '\n'))
    line({std::string(indent, ' '), each});
}

void Page::table(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], width_of(row[column]));
  }
  for (const auto& row : rows) {
    Line joined;
    for (std::size_t column = 0; column < row.size(); ++column) {
      joined.insert(joined.end(), row[column].begin(), row[column].end());
      joined.emplace_back(std::string(widths[column] - width_of(row[column]) + 2, ' '));
    }
    line(std::move(joined));
  }
}

std::string Page::text(bool colour) const {
  constexpr std::array<std::string_view, 6> codes{"", "1", "2", "32", "31", "33"};
  std::string out;
  for (const auto& spans : lines_) {
    for (const auto& span : spans) {
      const std::string_view code = colour ? codes.at(static_cast<std::size_t>(span.tone)) : "";
      out += code.empty() ? one_line(span) : fmt::format("\x1b[{}m{}\x1b[0m", code, one_line(span));
    }
    while (out.ends_with(' ')) out.pop_back();
    out += '\n';
  }
  return inert_in_logs(out);
}

bool is_terminal(int descriptor) {
  return isatty(descriptor) != 0 && sys::variable("TERM") != "dumb";
}

bool wants_colour(int descriptor) {
  return is_terminal(descriptor) && sys::variable("NO_COLOR").empty();
}

std::string percent(std::optional<double> rate) {
  if (!rate) return "-";
  const long rounded = std::lround(*rate * 100);
  return fmt::format("{}%", *rate > 0 && *rate < 1 ? std::clamp(rounded, 1L, 99L) : rounded);
}

std::string decimal(std::optional<double> value) {
  return value ? fmt::format("{:.2f}", *value) : "-";
}

}  // namespace handoff::render
