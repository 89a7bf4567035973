#pragma once

#include <vector>

#include "core/text.hpp"

namespace handoff::runners {

/// `words` in order, in batches that each fit in one argument or variable. Linux allows 128 KiB
/// there, but CMake's regular expressions end at 32 KiB, and bubblewrap takes 9000 arguments.
inline std::vector<Strings> in_batches(const Strings& words) {
  constexpr std::size_t most_bytes = 30'000;
  constexpr std::size_t overhead = 8;  // for quotes and a separator
  std::vector<Strings> batches;
  std::size_t bytes = 0;
  for (const auto& word : words) {
    bytes += word.size() + overhead;
    if (batches.empty() || bytes > most_bytes) {
      batches.emplace_back();
      bytes = word.size() + overhead;
    }
    batches.back().push_back(word);
  }
  return batches;
}

inline bool fits_one_argument(const Strings& words) { return in_batches(words).size() <= 1; }

}  // namespace handoff::runners
