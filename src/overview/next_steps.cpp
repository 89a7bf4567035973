#include <algorithm>

#include "overview/overview.hpp"

namespace handoff::overview {
namespace {

using Steps = std::vector<Step>;

constexpr std::size_t most_steps = 3;

/// What has to come before any verdict. Empty if nothing is in the way.
Steps preparations(const Overview& seen) {
  if (seen.place == Overview::Place::no_repository) {
    return {{"handoff -C DIR", "look at the repository in DIR"},
            {"handoff demo", "watch a landing with scripted agents; no key is needed"},
            {"handoff --help", "list the commands"}};
  }
  if (seen.place == Overview::Place::no_checkout) {
    if (seen.worktrees.empty()) return {{"git worktree add DIR", "make a checkout, and go there"}};
    return {{"handoff -C " + shell_quote(seen.worktrees.front().folder.string()),
             "look at this checkout"}};
  }
  if (seen.is_config_broken) return {{"handoff doctor", "try the settings, once they are mended"}};
  if (seen.here.has_conflicts) return {{"git status", "see the conflicts, and resolve them first"}};
  if (!seen.setup.projects.empty()) return {};
  return {{"handoff doctor", "try the test command, once there is one"},
          {"handoff demo", "watch a landing on an example, with scripted agents"}};
}

Steps for_own_work(const Overview& seen) {
  const Work& here = seen.here;
  const bool is_off_trunk = !seen.trunk.empty() && here.branch != seen.trunk;
  Steps steps;
  if (!seen.trunk.empty() && (is_off_trunk || here.uncommitted > 0)) {
    steps.push_back(
        {"handoff check --trust " + shell_quote(seen.trunk), "see if the work here breaks a test"});
  }
  if (here.is_linked && here.commits > 0)
    steps.push_back({"handoff land", "test these commits on " + seen.target + ", and land them"});
  return steps;
}

Steps for_others_work(const Overview& seen) {
  if (!std::ranges::all_of(seen.worktrees, &Work::is_empty)) {
    Steps steps{{"handoff collide", "see which worktrees can land together; nothing moves"}};
    if (std::ranges::any_of(seen.worktrees, [](const Work& each) { return each.commits > 0; }))
      steps.push_back({"handoff land --all", "land those that pass together on " + seen.target});
    return steps;
  }
  if (seen.branches.empty()) return {};
  const auto newest = std::span(seen.branches).first(std::min(seen.branches.size(), most_steps));
  return {{"handoff collide " + shell_join(newest), "see what can land; nothing moves"}};
}

}  // namespace

std::vector<Step> next_steps(const Overview& seen) {
  Steps steps = preparations(seen);
  if (!steps.empty()) return steps;
  if (seen.is_landing) steps.push_back({"handoff land", "finish the landing, or roll it back"});
  std::ranges::copy(for_own_work(seen), std::back_inserter(steps));
  std::ranges::copy(for_others_work(seen), std::back_inserter(steps));
  if (steps.empty()) steps.push_back({"handoff check", "run the tests, and get a verdict"});
  if (!seen.last_landing.empty())
    steps.push_back({"handoff land --undo", "take back the last landing, if it was a mistake"});
  for (const auto& host : seen.unhooked_hosts)
    steps.push_back({"handoff hook install " + host, "send that agent back when it breaks a test"});
  if (steps.size() == 1 && seen.worktrees.empty() && !seen.here.is_linked && !seen.target.empty())
    steps.push_back({"git worktree add ../agent-1", "give an agent a checkout of its own"});
  steps.resize(std::min(steps.size(), most_steps));
  return steps;
}

}  // namespace handoff::overview
