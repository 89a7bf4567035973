#pragma once

#include "core/history.hpp"
#include "judge/local_judge.hpp"
#include "record/run_folder.hpp"
#include "regression/comparison.hpp"

/// The verdict on an attempt at one of a user's own requests.
namespace handoff::chain {

/// Throws if there are tests and none of them loads, since nothing could then be verified.
void require_tests_to_load(judge::LocalJudge& judge, const TreeId& tree);

/// `baseline` is the tree on which the request began. Throws EnvironmentError for an agent that
/// crashed before it changed anything.
StepJudged judge_attempt(judge::LocalJudge& judge, const regression::Baseline& baseline,
                         const regression::Policy& policy, const Artifact& artifact,
                         const record::RunFolder& folder);

}  // namespace handoff::chain
