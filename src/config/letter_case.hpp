#pragma once

#include <functional>

#include "core/settings.hpp"

namespace handoff::config {

/// The names in a folder of the project; none if it is not one. The root is ".".
using Lister = std::function<Strings(const std::string& folder)>;

/// Spells each path that differs from a real one only in letter case as that one is spelt, since
/// on Windows and macOS the two are the same. Throws UsageError if it could mean several.
void match_letter_case(Config& config, const Lister& names_in);

}  // namespace handoff::config
