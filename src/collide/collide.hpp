#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "collide/pairs.hpp"
#include "judge/environment.hpp"
#include "merges/bisector.hpp"
#include "merges/candidates.hpp"

namespace handoff::collide {

struct CollideRequest {
  Path config;
  Strings branches;
  std::string base;
  std::string new_branch;
  bool each = false;
  bool pairs = false;
  judge::Options options;
  Progress progress;
};

namespace verdict {
inline constexpr auto ok = "ok";
inline constexpr auto conflict = "conflict";
inline constexpr auto fails_alone = "fails-alone";
inline constexpr auto collides = "collides";
inline constexpr auto needs_partner = "needs-partner";
inline constexpr auto inconclusive = "inconclusive";
}  // namespace verdict

struct BranchVerdict {
  merges::Candidate candidate;
  TreeId tree;
  std::string verdict;
  std::optional<bool> alone;
  Strings because_of;               ///< those that it conflicts or collides with, or its partners
  std::vector<TestResult> failing;  ///< alone
};

struct TextConflict {
  Strings branches;
  Strings paths;
};

struct Collision {
  Strings branches;
  std::vector<TestResult> failing;
  Tally tally;
  Tally controls;
  std::string recipient;  ///< of the notice
  std::string notice;
};

struct VanishedTest {
  std::string test;
  Strings branches;  ///< those that changed its file
};

struct CollideResult {
  std::string base_name;
  CommitId base;
  std::vector<BranchVerdict> branches;
  std::vector<TextConflict> conflicts;
  std::vector<Collision> collisions;
  std::vector<Collision> intermittent;
  Strings landable;
  TreeId landable_tree;
  std::string written_branch;
  std::map<std::string, Tally> flaky;
  std::vector<TestResult> already_failing;
  std::vector<VanishedTest> vanished;
  std::optional<PairStudy> study;
  Strings notes;
  int test_runs = 0;
  int suite_runs = 0;

  [[nodiscard]] bool all_can_land() const { return landable.size() == branches.size(); }
};

CollideResult collide(const CollideRequest& request);

}  // namespace handoff::collide
