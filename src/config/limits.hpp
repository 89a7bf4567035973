#pragma once

#include <cstddef>

/// What users' files may hold. docs/limits.md states these.
namespace handoff::config {

inline constexpr std::size_t largest_file = std::size_t{8} << 20U;
/// Of units, handoffs, requests or agents.
inline constexpr std::size_t most_tables = 10'000;
/// toml++ bounds the nesting of values, but recurses without a bound through a dotted key.
inline constexpr int most_key_parts = 64;

}  // namespace handoff::config
