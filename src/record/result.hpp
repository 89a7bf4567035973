#pragma once

#include <string>

#include "core/chain_result.hpp"
#include "record/run_folder.hpp"
#include "sys/json_fwd.hpp"

/// result.json: a run's or a chain's result, which is also what the command prints. The field
/// names are a contract: add to them, never rename.
namespace handoff::record {

/// What `check` and `run` share.
Json score_fields(const Score& score);
Json turn_fields(const Artifact& artifact);
Json run_fields(const RunResult& result);
Json chain_fields(const ChainResult& result);

/// Scores the journal, and stores the result beside it.
void write_result(const RunFolder& folder);
/// The stored result if it is that of the journal as it is now, and otherwise the journal scored
/// again. Throws UsageError if the journal is needed and is damaged.
Json read_result(const RunFolder& folder);

}  // namespace handoff::record
