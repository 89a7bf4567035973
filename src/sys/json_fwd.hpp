#pragma once

#include <nlohmann/json_fwd.hpp>

namespace handoff {

using Json = nlohmann::ordered_json;

}  // namespace handoff
