#pragma once

#include <string>
#include <string_view>

namespace handoff::sys {

/// In lower-case hexadecimal.
std::string sha256(std::string_view bytes);

/// A short, stable name for `text`, fit for a folder.
inline std::string short_hash(std::string_view text) { return sha256(text).substr(0, 16); }
/// `name` if any file or branch may have it, and otherwise a likeness that no other name gives.
std::string file_safe(const std::string& name);

}  // namespace handoff::sys
