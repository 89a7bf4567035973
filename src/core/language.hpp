#pragma once

#include <cstdint>

namespace handoff {

/// TypeScript counts as JavaScript, and a `.h` file as C++.
enum class Language : std::uint8_t { none, python, javascript, go, rust, java, c, cpp };

}  // namespace handoff
