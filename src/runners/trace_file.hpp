#pragma once

#include "core/trace.hpp"
#include "runners/workbench.hpp"

namespace handoff::runners {

inline constexpr auto trace_file = "trace.jsonl";

/// What assets/python/handoff_trace.py wrote into the bench's `io`; empty if nothing did.
Trace read_trace(const Workbench& bench);

}  // namespace handoff::runners
