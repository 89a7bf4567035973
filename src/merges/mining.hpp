#pragma once

#include <string>
#include <vector>

#include "git/store.hpp"

namespace handoff::merges {

/// Two changes on one base, as trees, and their merge.
struct Pair {
  Strings names;
  std::vector<TreeId> parts;
  TreeId merged;
};

struct Mined {
  std::vector<Pair> pairs;
  std::size_t candidates = 0;  ///< the rest conflict, or one needs the other in order to apply
};

/// Pairs among `commits`, a first-parent line with the oldest first, that lie near each other, each
/// change source files other than `test_files`, and apply independently to the older one's parent.
Mined mine_pairs(const git::Store& store, const std::vector<CommitId>& commits,
                 const Strings& test_files);

}  // namespace handoff::merges
