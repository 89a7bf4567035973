#pragma once

// A heavy header: include it from source files, and sys/json_fwd.hpp from other headers.
#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sys/json_fwd.hpp"

namespace handoff {

/// Test output is not always UTF-8; bad bytes are replaced rather than refused.
std::string dump(const Json& value, int indent = -1);

/// The object that `text` holds. Anything else, malformed or nested too deeply, gives null.
Json parse_object(std::string_view text);

/// The member `key`, or null if there is none or `object` is not an object.
const Json& member(const Json& object, std::string_view key);
/// The member `key` if it is a string, or else "".
std::string text_of(const Json& object, std::string_view key);
/// The strings in the array `key`.
std::vector<std::string> texts_of(const Json& object, std::string_view key);
std::optional<double> number_of(const Json& object, std::string_view key);

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace handoff
