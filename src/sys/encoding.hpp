#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace handoff::sys {

/// A text file's bytes as UTF-8 with LF line ends. They are read as UTF-8, or as their byte-order
/// mark says, and what is malformed becomes U+FFFD. Nothing if it holds a zero, as no text does.
std::optional<std::string> decode_text(std::string_view bytes);

}  // namespace handoff::sys
