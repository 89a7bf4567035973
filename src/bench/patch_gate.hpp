#pragma once

#include "bench/integration_branch.hpp"

namespace handoff::bench {

/// What becomes of a manager's patch. `before` is the checkpoint of the tree that it was made on.
/// It need improve nothing, but it must be testable, and break nothing that passed.
Integration gate_patch(IntegrationBranch& branch, const Graph& graph, const Artifact& patch,
                       const TestReport& before);

}  // namespace handoff::bench
