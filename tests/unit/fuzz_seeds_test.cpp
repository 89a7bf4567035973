#include <gtest/gtest.h>

#include "../fuzz/targets.hpp"
#include "sys/files.hpp"

namespace handoff {
namespace {

/// The seeds include an input for each fault that fuzzing has found.
TEST(Fuzzing, EverySeedPassesItsTargetWholeAndCutShort) {
  for (const auto& [name, target] : fuzz::targets()) {
    const auto seeds = sys::entries_of(Path(HANDOFF_SOURCE_DIR) / "tests/fuzz/seeds" / name);
    EXPECT_FALSE(seeds.empty()) << name;
    for (const auto& seed : seeds) {
      const std::string bytes = sys::read_file(seed);
      for (std::size_t size = bytes.size(); size > 0; size = size * 7 / 8)
        EXPECT_NO_THROW(target(std::string_view(bytes).substr(0, size))) << seed << " " << size;
    }
  }
}

}  // namespace
}  // namespace handoff
