#pragma once

#include "core/history.hpp"
#include "judge/protection.hpp"
#include "judge/site_judge.hpp"
#include "judge/task_source.hpp"

namespace handoff::bench {

/// Judges the reference and the base. Throws EnvironmentError if no agent could get a fair score
/// here, before one token is spent.
Baseline take_baseline(judge::SiteJudge& judge, const judge::Protection& protection,
                       const judge::TaskSource& source, const Graph& graph);

}  // namespace handoff::bench
