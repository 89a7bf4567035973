#pragma once

#include "chain/benchmark_chain.hpp"

namespace handoff::chain {

struct UserChainRequest {
  bench::RunRequest run;  ///< `config` is the repository's; with no `out`, a folder is chosen
  ChainSetup chain;       ///< with no `branch`, one is named after the list
  Path list;
  Strings accept;
};

struct UserChainResult {
  ChainResult result;
  Path folder;
};

/// Works through a Markdown list in the current repository, and commits each accepted request to a
/// new branch. It stops at the first that still fails after its repairs; a resume takes that one
/// again, from the branch as it then is.
UserChainResult run_user_chain(UserChainRequest request);

}  // namespace handoff::chain
