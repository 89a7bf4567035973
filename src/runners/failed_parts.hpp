#pragma once

#include <map>
#include <string>

#include "core/text.hpp"

namespace handoff::runners {

/// One name for each failure within a test. Those that have none, or share one, are counted.
inline Strings name_parts(Strings names) {
  std::map<std::string, int> seen;
  for (auto& name : names) {
    const int count = ++seen[name];
    if (name.empty() || count > 1) name += (name.empty() ? "#" : " #") + std::to_string(count);
  }
  return names;
}

}  // namespace handoff::runners
