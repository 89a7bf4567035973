#pragma once

#include <cstdint>
#include <string_view>

namespace handoff::syntax {

/// TypeScript counts as JavaScript, and a `.h` file as C++.
enum class Language : std::uint8_t { none, python, javascript, go, rust, java, c, cpp };

/// By the file's ending.
Language language_of(std::string_view path);

inline bool is_source(std::string_view path) { return language_of(path) != Language::none; }

}  // namespace handoff::syntax
