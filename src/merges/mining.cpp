#include "merges/mining.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "syntax/symbols.hpp"

namespace handoff::merges {
namespace {

/// Each change is paired with this many that follow it, as if they had been written at one time.
constexpr std::size_t neighbours = 3;

struct Step {
  CommitId commit;
  TreeId before;
  TreeId after;
};

/// Merges two trees over a third. Git 2.39 takes no merge base, so commits are made to imply it.
TreeId merge_over(const git::Store& store, const TreeId& base, const TreeId& ours,
                  const TreeId& theirs) {
  const CommitId root = store.commit(base, {}, "Base");
  return store.merge(store.commit(ours, {root}, "Ours"), store.commit(theirs, {root}, "Theirs"))
      .tree;
}

}  // namespace

Mined mine_pairs(const git::Store& store, const std::vector<CommitId>& commits,
                 const Strings& test_files) {
  std::vector<Step> steps;
  for (const auto& commit : commits) {
    const auto parent = store.parent_of(commit);
    const auto is_code = [&](const git::Entry& file) {
      return syntax::is_source(file.path) && !any_covers(test_files, file.path);
    };
    if (parent && std::ranges::any_of(store.changes(*parent, commit), is_code))
      steps.push_back({commit, store.tree_of(*parent), store.tree_of(commit)});
  }
  Mined mined;
  for (std::size_t first = 0; first < steps.size(); ++first) {
    for (std::size_t second = first + 1; second < steps.size() && second <= first + neighbours;
         ++second) {
      const Step& older = steps[first];
      const Step& newer = steps[second];
      ++mined.candidates;
      const TreeId moved = merge_over(store, newer.before, older.before, newer.after);
      const TreeId merged = moved.empty() || moved == older.before
                                ? TreeId()
                                : merge_over(store, older.before, older.after, moved);
      if (!merged.empty())
        mined.pairs.push_back({{older.commit, newer.commit}, {older.after, moved}, merged});
    }
  }
  return mined;
}

}  // namespace handoff::merges
