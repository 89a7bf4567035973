#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/metrics.hpp"
#include "core/progress.hpp"
#include "judge/local_judge.hpp"
#include "merges/mining.hpp"

/// STALE's measurement, over pairs of changes.
namespace handoff::collide {

struct MeasuredPair {
  Strings names;
  bool measured =
      false;  ///< false if no test passes on the merge or a part: the environment is at fault
  Strings interfering;  ///< tests
};

struct PairStudy {
  std::size_t candidates = 0;
  std::vector<MeasuredPair> pairs;  ///< those that merge
  Strings notes;
  int test_runs = 0;

  [[nodiscard]] std::size_t measured() const;
  [[nodiscard]] std::size_t interfering() const;
  [[nodiscard]] std::optional<double> rate() const { return share(interfering(), measured()); }
};

/// The one test set of a pair is that of its merge.
PairStudy study_pairs(judge::LocalJudge& judge, const merges::Mined& mined,
                      const Progress& progress);

/// Studies the pairs that can be found in a range of the current repository's history.
PairStudy study_history(const std::string& range, const Path& config, const judge::Options& options,
                        const Progress& progress);

}  // namespace handoff::collide
