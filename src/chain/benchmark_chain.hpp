#pragma once

#include "bench/run.hpp"
#include "core/chain_result.hpp"

namespace handoff::chain {

inline constexpr auto chain_protocol = "chain";

struct ChainRequest {
  bench::RunRequest run;  ///< its `manager` is the reviewer, and it has no protocol
  ChainSetup chain;       ///< less the requests and the reviewer
};

/// Throws UsageError if the request cannot run. It reads no repository.
void check_chain(const ChainRequest& request);

/// Runs a benchmark chain, or goes on with one that did not finish. Throws UsageError, before any
/// agent starts, if a request is unfit.
ChainResult run_chain(ChainRequest request);

}  // namespace handoff::chain
