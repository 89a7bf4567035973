#pragma once

#include <string>

namespace handoff::record {

/// A JSON object's text, with the known secrets masked in its strings. Any other text stays as it
/// is.
std::string masked_json(const std::string& text);

}  // namespace handoff::record
