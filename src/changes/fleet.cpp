#include "changes/fleet.hpp"

#include <algorithm>
#include <set>

namespace handoff::changes {

Group with(Group group, std::size_t member) {
  if (!holds(group, member)) group.insert(std::ranges::upper_bound(group, member), member);
  return group;
}

Group without(Group group, std::size_t member) {
  std::erase(group, member);
  return group;
}

bool holds(const Group& group, std::size_t member) {
  return std::ranges::binary_search(group, member);
}

const Fleet::Merged& Fleet::merged(const Group& group) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = merged_.find(group); known != merged_.end()) return known->second;
  }
  Merged result =
      group.empty() ? Merged{base_, store_.tree_of(base_)} : merged(without(group, group.back()));
  if (!group.empty() && !result.commit.empty()) {
    const Member& last = members_.at(group.back());
    git::Merge merge = store_.merge(result.commit, last.commit);
    const std::string commit =
        merge.tree.empty()
            ? ""
            : store_.commit(merge.tree, {result.commit, last.commit}, "Merge " + last.name);
    result = {commit, std::move(merge.tree), std::move(merge.conflicts)};
  }
  const std::scoped_lock lock(mutex_);
  return merged_.try_emplace(group, std::move(result)).first->second;
}

Strings Fleet::names(const Group& group) const {
  Strings found;
  for (const std::size_t member : group) found.push_back(members_.at(member).name);
  return found;
}

namespace {

/// Members alone, and pairs, that merge.
std::set<Group> small_groups(Fleet& fleet) {
  std::set<Group> groups;
  for (std::size_t one = 0; one < fleet.size(); ++one) {
    for (std::size_t other = 0; other <= one && fleet.merges({one}); ++other) {
      if (fleet.merges(with({one}, other))) groups.insert(with({one}, other));
    }
  }
  return groups;
}

/// Adds every member that fits, those first that bring the most untested pairs.
Group grow(Fleet& fleet, const Group& seed, const std::set<Group>& mergeable,
           const std::set<Group>& untested) {
  Group batch = seed;
  const auto pairs_in = [&](const std::set<Group>& pairs, std::size_t member) {
    return std::ranges::count_if(
        batch, [&](std::size_t each) { return pairs.contains(with({each}, member)); });
  };
  Group rest;
  for (std::size_t member = 0; member < fleet.size(); ++member) rest.push_back(member);
  while (true) {
    std::erase_if(rest, [&](std::size_t member) {
      return holds(batch, member) || pairs_in(mergeable, member) < std::ssize(batch);
    });
    if (rest.empty()) break;
    batch = with(batch, *std::ranges::max_element(rest, {}, [&](std::size_t member) {
                   return pairs_in(untested, member);
                 }));
  }
  if (fleet.merges(batch)) return batch;
  // Three changes can conflict where no two do.
  Group merging = seed;
  for (const std::size_t member : batch) {
    if (fleet.merges(with(merging, member))) merging = with(merging, member);
  }
  return merging;
}

}  // namespace

std::vector<Group> cover_with_batches(Fleet& fleet) {
  const std::set<Group> mergeable = small_groups(fleet);
  std::set<Group> untested = mergeable;
  std::vector<Group> batches;
  while (!untested.empty()) {
    const Group& batch = batches.emplace_back(grow(fleet, *untested.begin(), mergeable, untested));
    std::erase_if(untested,
                  [&](const Group& small) { return std::ranges::includes(batch, small); });
  }
  return batches;
}

}  // namespace handoff::changes
