#pragma once

#include <cstddef>
#include <functional>

namespace handoff::sys {

/// The cores that this process may use.
unsigned usable_cores();

/// Calls `work(0)` to `work(count - 1)` on up to `jobs` threads. After a call throws no new one
/// starts, and the exception is rethrown here.
void parallel_for(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work);

}  // namespace handoff::sys
