#include "sys/encoding.hpp"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>

namespace handoff::sys {

std::optional<std::string> decode_text(std::string_view bytes) {
  const auto size = static_cast<int32_t>(bytes.size());
  UErrorCode status = U_ZERO_ERROR;
  const char* start = bytes.data();
  icu::UnicodeString text(start, size, ucnv_detectUnicodeSignature(start, size, nullptr, &status));
  if (text.indexOf(u'\0') >= 0) return std::nullopt;
  while (text.charAt(0) == u'\uFEFF') text.remove(0, 1);
  std::string utf8;
  text.toUTF8String(utf8);
  const auto is_pair = [](char one, char next) { return one == '\n' && next == '\r'; };
  // From the end, so that of each CR LF it is the LF that stays.
  utf8.erase(utf8.begin(), std::unique(utf8.rbegin(), utf8.rend(), is_pair).base());
  std::ranges::replace(utf8, '\r', '\n');
  return utf8;
}

}  // namespace handoff::sys
