#pragma once

#include <string_view>

#include "core/language.hpp"

namespace handoff::syntax {

/// By the file's ending.
Language language_of(std::string_view path);

inline bool is_source(std::string_view path) { return language_of(path) != Language::none; }

}  // namespace handoff::syntax
