#pragma once

#include <string>
#include <vector>

#include "discover/survey.hpp"

namespace handoff::discover {

/// A dependency for which no handoff was written.
struct Gap {
  Dependency dependency;
  std::string reason;
};

struct Found {
  Handoff handoff;
  Strings crossing;  ///< every test that was seen to need both sides
};

struct Discovery {
  std::vector<Found> handoffs;  ///< each of them proven
  std::vector<Gap> unguarded;   ///< no test of the suite needs both sides
  std::vector<Gap> undecided;   ///< nothing to stub, no steady test, or no time
  Strings notes;
};

/// Throws unless the suite passes a test, since nothing can be learnt without one.
void require_passing_test(const Survey& survey);

/// Finds handoffs between the staffed units of `graph`, for the pairs that have none yet. A test
/// of `avoided` is never an integrated one.
Discovery discover(const Subject& subject, Ablator& ablator, Survey& survey, const Graph& graph,
                   const TimeBudget& budget, const Progress& progress,
                   const std::set<std::string>& avoided = {});

}  // namespace handoff::discover
