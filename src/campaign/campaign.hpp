#pragma once

#include "campaign/engines.hpp"

namespace handoff::campaign {

struct CampaignRequest {
  Path file;
  Path out;  ///< empty: the file's
  bool on_slurm = false;
  bool wait = true;
  bool dry_run = false;
  judge::Options options;
  Watcher watcher;
};

/// Runs what is missing or invalid.
CampaignResult run_campaign(const CampaignRequest& request);

/// The work of one Slurm job. Returns the state in which it leaves its cell.
CellState run_batch_cell(const CampaignRequest& request, const Path& batch);

}  // namespace handoff::campaign
