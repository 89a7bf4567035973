#pragma once

#include "bench/trunk.hpp"

namespace handoff::bench {

/// What becomes of a manager's patch. `before` is the checkpoint of the tree that it was made on.
/// It need improve nothing, but it must be testable, and break nothing that passed.
Integration gate_patch(Trunk& trunk, const Graph& graph, const Artifact& patch,
                       const TestReport& before);

}  // namespace handoff::bench
