#include "merges/landable.hpp"

#include <algorithm>

namespace handoff::merges {
namespace {

/// Takes out members until none of `causes` is whole, each time the one that is in the most.
Group prune(Group group, std::vector<Group> causes) {
  while (!causes.empty()) {
    const auto involvement = [&](std::size_t member) {
      const bool fails_alone = std::ranges::count(causes, Group{member}) > 0;
      return std::tuple(
          fails_alone,
          std::ranges::count_if(causes, [&](const Group& cause) { return holds(cause, member); }),
          member);
    };
    const std::size_t worst = *std::ranges::max_element(group, {}, involvement);
    group = without(group, worst);
    std::erase_if(causes, [&](const Group& cause) { return holds(cause, worst); });
  }
  return group;
}

/// `group` with one more member, or else with two that each fail alone, if that passes.
std::optional<Group> extend(MergeSet& set, Bisector& bisector, const Group& group) {
  const auto passes = [&](const Group& larger) {
    return set.merges(larger) && !bisector.fails_as_known(larger) &&
           bisector.examine(larger).empty();
  };
  Group failing_alone;
  for (std::size_t member = 0; member < set.size(); ++member) {
    if (holds(group, member) || !set.merges({member})) continue;
    if (passes(with(group, member))) return with(group, member);
    if (bisector.causes().contains({member})) failing_alone.push_back(member);
  }
  for (const std::size_t one : failing_alone) {
    for (const std::size_t other : failing_alone) {
      if (one < other && passes(with(with(group, one), other)))
        return with(with(group, one), other);
    }
  }
  return std::nullopt;
}

}  // namespace

Group find_landable(MergeSet& set, Bisector& bisector, const std::vector<Group>& batches) {
  Group landable;
  for (const auto& batch : batches) {
    Group pruned = prune(batch, bisector.examine(batch));
    if (pruned.size() > landable.size()) landable = std::move(pruned);
  }
  // What was taken out may have been another's partner, or have hidden another's failure.
  while (!landable.empty()) {
    const std::vector<Group> causes =
        set.merges(landable) ? bisector.examine(landable) : std::vector<Group>{landable};
    if (causes.empty()) break;
    landable = prune(landable, causes);
  }
  while (const auto larger = extend(set, bisector, landable)) landable = *larger;
  return landable;
}

}  // namespace handoff::merges
