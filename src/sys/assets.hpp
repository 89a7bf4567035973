#pragma once

#include <map>
#include <string_view>

namespace handoff::sys {

using Assets = std::map<std::string_view, std::string_view>;

/// The files under assets/, by relative path. The build generates the definition.
const Assets& assets();

inline std::string_view asset(std::string_view name) { return assets().at(name); }

}  // namespace handoff::sys
