#pragma once

#include <functional>

#include "core/finding.hpp"
#include "sys/json_fwd.hpp"

namespace handoff::record {

/// One list for each kind of finding. `extend` may add fields to the entry of the nth finding.
Json findings_fields(const Findings& findings,
                     const std::function<void(std::size_t, Json&)>& extend = {});

}  // namespace handoff::record
