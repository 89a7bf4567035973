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
  Strings accept;
  bool each = false;
  bool pairs = false;
  judge::Options options;
  Progress progress;
};

enum class Standing : std::uint8_t {
  ok,
  conflict,
  fails_alone,
  collides,
  needs_partner,
  inconclusive
};

std::string_view to_string(Standing standing);

struct BranchVerdict {
  merges::Candidate candidate;
  TreeId tree;
  Standing verdict = Standing::ok;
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

struct AttributedFinding {
  Finding finding;
  Strings branches;  ///< those that cause it, or if it refuses nothing, that changed its file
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
  std::vector<AttributedFinding> findings;
  std::optional<PairStudy> study;
  Strings notes;
  int test_runs = 0;
  int suite_runs = 0;

  [[nodiscard]] Findings plain_findings() const;
  [[nodiscard]] bool all_can_land() const { return landable.size() == branches.size(); }
};

CollideResult collide(const CollideRequest& request);

}  // namespace handoff::collide
