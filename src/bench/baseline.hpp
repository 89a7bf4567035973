#pragma once

#include "core/history.hpp"
#include "judge/local_judge.hpp"
#include "judge/protection.hpp"
#include "tasks/source.hpp"

namespace handoff::bench {

/// Judges the reference and the base. Throws EnvironmentError if no agent could get a fair score
/// here, before one token is spent.
Baseline take_baseline(judge::LocalJudge& judge, const judge::Protection& protection,
                       const tasks::TaskSource& source, const Graph& graph);

}  // namespace handoff::bench
