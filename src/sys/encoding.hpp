#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace handoff::sys {

/// A text file's bytes as UTF-8 with LF line ends and no byte-order mark. It takes UTF-8 and
/// UTF-16, and gives nothing for UTF-16 that is cut short or malformed.
std::optional<std::string> decode_text(std::string_view bytes);

}  // namespace handoff::sys
