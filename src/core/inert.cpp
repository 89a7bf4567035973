#include "core/inert.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/text.hpp"

namespace handoff {
namespace {

struct Character {
  unsigned code = 0;
  std::size_t bytes = 0;  ///< 0 if it is malformed
};

/// The one that `text` starts with, which is not ASCII.
Character first_character(std::string_view text) {
  constexpr std::array<unsigned, 5> least{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  if (bytes < 2 || bytes > 4 || bytes > text.size()) return {};
  unsigned code = lead & (0x7FU >> bytes);
  for (const char each : text.substr(1, bytes - 1)) {
    const auto byte = static_cast<unsigned char>(each);
    if ((byte & 0xC0U) != 0x80U) return {};
    code = (code << 6U) | (byte & 0x3FU);
  }
  const bool is_valid = code >= least.at(bytes) && code <= 0x10FFFF && (code >> 11U) != 0x1B;
  return {code, is_valid ? bytes : 0};
}

/// The joiners U+200C and U+200D are left out, since several scripts are spelt with them.
bool is_invisible(unsigned code) {
  constexpr std::array<std::pair<unsigned, unsigned>, 9> ranges{{{0x80, 0x9F},
                                                                 {0x61C, 0x61C},
                                                                 {0x200B, 0x200B},
                                                                 {0x200E, 0x200F},
                                                                 {0x2028, 0x202E},
                                                                 {0x2060, 0x206F},
                                                                 {0xFEFF, 0xFEFF},
                                                                 {0xFFF9, 0xFFFB},
                                                                 {0xE0000, 0xE007F}}};
  return std::ranges::any_of(
      ranges, [&](const auto& range) { return range.first <= code && code <= range.second; });
}

std::string json_escape(unsigned code) {
  if (code <= 0xFFFF) return fmt::format("\\u{:04x}", code);
  return json_escape(0xD7C0 + (code >> 10U)) + json_escape(0xDC00 + (code & 0x3FFU));
}

/// `##[error]`, `##vso[` and `##teamcity[` count anywhere in a line.
std::string with_tags_broken(std::string_view text, std::string_view bracket) {
  std::string broken;
  std::size_t done = 0;
  for (std::size_t at = text.find("##"); at != std::string_view::npos;
       at = text.find("##", at + 1)) {
    const std::string start = lower_case(text.substr(at + 2, 9));
    if (!start.starts_with('[') && !start.starts_with("vso[") && start != "teamcity[") continue;
    const std::size_t place = text.find('[', at);
    broken.append(text.substr(done, place - done)).append(bracket);
    done = place + 1;
  }
  return broken.append(text.substr(done));
}

}  // namespace

std::string escape_invisible(std::string_view text) {
  std::string escaped;
  escaped.reserve(text.size());
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text.front());
    const Character next = lead < 0x80 ? Character{lead, 1} : first_character(text);
    if (next.bytes == 0) {
      escaped += "\uFFFD";
    } else if (next.code == 0x7F || (next.bytes > 1 && is_invisible(next.code))) {
      escaped += json_escape(next.code);
    } else {
      escaped += text.substr(0, next.bytes);
    }
    text.remove_prefix(std::max<std::size_t>(next.bytes, 1));
  }
  return escaped;
}

std::string inert_in_logs(std::string_view text) {
  std::string inert;
  // GitHub looks for `::` after any of Unicode's blanks, so all that is not ASCII counts as one.
  bool is_blank_so_far = true;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_blank_so_far && text.substr(at).starts_with("::")) inert += '\\';
    const auto byte = static_cast<unsigned char>(text[at]);
    is_blank_so_far = byte == '\n' || (is_blank_so_far && (byte <= ' ' || byte >= 0x80));
    inert += text[at];
  }
  for (const std::string mark : {"section_start", "section_end"})
    inert = replace_all(std::move(inert), mark + ":", mark + "\\:");
  return with_tags_broken(inert, "\\[");
}

std::string inert_json(std::string_view json) {
  return with_tags_broken(escape_invisible(json), json_escape('['));
}

}  // namespace handoff
