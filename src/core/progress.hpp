#pragma once

#include <functional>
#include <string>

namespace handoff {

/// Hears how far long work has got. It may be called from any thread.
using Progress = std::function<void(const std::string& label, std::size_t done, std::size_t total)>;

}  // namespace handoff
