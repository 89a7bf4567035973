#include <cstdint>

#include "sys/environment.hpp"
#include "targets.hpp"

/// $HANDOFF_FUZZ_TARGET says which target this is.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto target =
      handoff::fuzz::targets().at(handoff::sys::variable("HANDOFF_FUZZ_TARGET"));
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
