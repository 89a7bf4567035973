#pragma once

#include <map>
#include <string>
#include <string_view>

/// Each gives any bytes to some of our parsers. It throws if a property does not hold.
namespace handoff::fuzz {

using Target = void (*)(std::string_view bytes);

const std::map<std::string, Target>& targets();

}  // namespace handoff::fuzz
