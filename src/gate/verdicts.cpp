#include "gate/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "changes/notice.hpp"
#include "core/paths.hpp"
#include "runners/runner.hpp"

namespace handoff::gate {
namespace {

using changes::Group;

constexpr std::size_t notice_limit = 5000;
constexpr std::size_t failures_shown = 3;
constexpr std::size_t longest_message = 600;

std::vector<TestResult> failures_of(const changes::Cause& cause) {
  std::vector<TestResult> failing;
  for (const auto& [check, failure] : cause.failures) failing.push_back(failure);
  return failing;
}

/// Skipped or absent. A case that has only changed its id, as one with a random value does, is not.
bool is_gone(const std::string& id, const TestReport& before, const TestReport& after) {
  const Outcome outcome = after.select(id).front().outcome;
  if (outcome != Outcome::missing) return outcome == Outcome::skipped;
  const auto cases = after.select(without_case(id));
  return cases.front().outcome == Outcome::missing ||
         cases.size() < before.select(without_case(id)).size();
}

class Verdicts {
 public:
  Verdicts(const Roll& roll, changes::Fleet& fleet, changes::Inquiry& inquiry, Group landable,
           TestSettings settings)
      : roll_(&roll),
        fleet_(&fleet),
        inquiry_(&inquiry),
        landable_(std::move(landable)),
        settings_(std::move(settings)) {}

  CollideResult give() {
    CollideResult result{.base_name = roll_->base_name,
                         .base = roll_->base,
                         .conflicts = conflicts(),
                         .landable = fleet_->names(landable_),
                         .landable_tree = fleet_->tree_of(landable_),
                         .flaky = inquiry_->flaky(),
                         .already_failing = inquiry_->already_failing(),
                         .vanished = vanished()};
    for (std::size_t member = 0; member < fleet_->size(); ++member)
      result.branches.push_back(verdict_on(member));
    for (const auto& [group, cause] : inquiry_->causes()) {
      if (cause.intermittent || group.size() > 1)
        (cause.intermittent ? result.intermittent : result.collisions)
            .push_back(collision(group, cause));
    }
    return result;
  }

 private:
  std::vector<TextConflict> conflicts() {
    std::vector<TextConflict> found;
    for (std::size_t one = 0; one < fleet_->size(); ++one) {
      if (!fleet_->merges({one}))
        found.push_back({{roll_->base_name, name(one)}, fleet_->merged({one}).conflicts});
      for (std::size_t other = one + 1; other < fleet_->size(); ++other) {
        if (clash(one, other))
          found.push_back({fleet_->names({one, other}), fleet_->merged({one, other}).conflicts});
      }
    }
    return found;
  }

  bool clash(std::size_t one, std::size_t other) {
    return fleet_->merges({one}) && fleet_->merges({other}) && !fleet_->fit(one, other);
  }

  [[nodiscard]] const std::string& name(std::size_t member) const {
    return roll_->candidates.at(member).name;
  }

  Strings changed_by(std::size_t member) {
    return git::paths_of(fleet_->store().changes(fleet_->tree_of({}), fleet_->tree_of({member})));
  }

  /// Tests that pass on the base and that a merge no longer has. Nothing fails, so they need
  /// telling.
  std::vector<VanishedTest> vanished() {
    std::map<std::string, std::set<std::size_t>> suspects;
    for (const auto& [group, causes] : inquiry_->examined()) {
      const TestReport& report = inquiry_->answer_for(group).suite;
      for (const auto& [id, result] : inquiry_->answer_for({}).suite.tests()) {
        if (result.passed() && is_gone(id, inquiry_->answer_for({}).suite, report))
          suspects[id].insert(group.begin(), group.end());
      }
    }
    std::map<std::size_t, Strings> changed;
    std::vector<VanishedTest> found;
    for (const auto& [id, members] : suspects) {
      const std::string location = location_of(id);
      found.push_back({id});
      for (const std::size_t member : members) {
        if (!changed.contains(member)) changed[member] = changed_by(member);
        if (std::ranges::any_of(changed[member],
                                [&](const auto& file) { return is_within(file, location); }))
          found.back().branches.push_back(name(member));
      }
    }
    return found;
  }

  /// The others in a smallest tested group in which what fails on `member` alone passes.
  Strings partners_of(std::size_t member) {
    for (const auto& [examined, causes] : inquiry_->examined()) {
      if (examined.size() < 2 || !changes::holds(examined, member) ||
          !inquiry_->mends({member}, examined))
        continue;
      Group group = examined;
      for (const std::size_t other : changes::without(examined, member)) {
        const Group rest = changes::without(group, other);
        if (rest.size() > 1 && fleet_->merges(rest) && inquiry_->mends({member}, rest))
          group = rest;
      }
      return fleet_->names(changes::without(group, member));
    }
    return {};
  }

  /// Why one that has no failure of its own cannot join the landable set.
  void explain_exclusion(std::size_t member, BranchVerdict& verdict) {
    const Group joined = changes::with(landable_, member);
    verdict.verdict = verdict::inconclusive;
    for (const auto& [group, cause] : inquiry_->causes()) {
      if (!changes::holds(group, member) || !std::ranges::includes(joined, group)) continue;
      if (!cause.intermittent) verdict.verdict = verdict::collides;
      append(verdict.because_of, fleet_->names(changes::without(group, member)));
    }
    verdict.because_of = distinct(verdict.because_of);
    // A collision goes before a conflict, which git will point out by itself.
    if (verdict.verdict == verdict::collides ||
        (fleet_->merges({member}) && fleet_->merges(joined)))
      return;
    Group others = landable_;
    std::erase_if(others, [&](std::size_t other) { return !clash(member, other); });
    verdict.verdict = verdict::conflict;
    verdict.because_of = fleet_->merges({member})
                             ? fleet_->names(others.empty() ? landable_ : others)
                             : Strings{roll_->base_name};
  }

  BranchVerdict verdict_on(std::size_t member) {
    const Candidate& candidate = roll_->candidates.at(member);
    BranchVerdict verdict{candidate, fleet_->store().tree_of(candidate.commit), verdict::ok};
    const auto own = inquiry_->causes().find({member});
    if (own != inquiry_->causes().end() && !own->second.intermittent) {
      verdict.alone = false;
      verdict.failing = failures_of(own->second);
      verdict.because_of = partners_of(member);
      verdict.verdict = verdict.because_of.empty() && !changes::holds(landable_, member)
                            ? verdict::fails_alone
                            : verdict::needs_partner;
      return verdict;
    }
    if (const auto alone = inquiry_->examined().find({member});
        alone != inquiry_->examined().end() && alone->second.empty())
      verdict.alone = true;
    if (!changes::holds(landable_, member)) explain_exclusion(member, verdict);
    return verdict;
  }

  /// The notice is for a member that has to wait: it is the one who must adapt.
  Collision collision(const Group& group, const changes::Cause& cause) {
    const auto waiting = std::find_if(group.rbegin(), group.rend(), [&](std::size_t member) {
      return !changes::holds(landable_, member);
    });
    const std::size_t recipient = waiting == group.rend() ? group.back() : *waiting;
    Collision found{fleet_->names(group), failures_of(cause), cause.tally, cause.controls,
                    name(recipient)};
    const Group others = changes::without(group, recipient);

    const std::string failing = list_of(found.failing, failures_shown, longest_message);
    found.notice = fmt::format(
        "Your work on {} merges cleanly with {}, but then these {}:\n\n{}", found.recipient,
        others.empty() ? roll_->base_name : join(fleet_->names(others), " and "),
        cause.intermittent ? "fail now and then" : "fail, though they fail on no part alone",
        failing);

    const git::Store& store = fleet_->store();
    const std::string clues =
        failing + store.patch(fleet_->tree_of({}), fleet_->tree_of({recipient}));
    for (const std::size_t other : others) {
      // Its tests say little about what broke, unless they are all that it changed.
      Strings paths = changed_by(other);
      Strings code = paths;
      std::erase_if(code, [&](const auto& path) {
        return any_covers(runners::runner_named(settings_.runner).test_files, path);
      });
      found.notice +=
          fmt::format("\nWhat {} changed:\n\n{}\n", name(other),
                      changes::describe_changes(
                          store, fleet_->tree_of({}), fleet_->tree_of({other}),
                          code.empty() ? paths : code, clues, notice_limit / others.size()));
    }
    Strings command{"handoff", "collide"};
    for (const std::size_t member : group) command.push_back(roll_->candidates.at(member).argument);
    command.insert(command.end(),
                   {"--base", contains(roll_->base_name, "HEAD") ? roll_->base : roll_->base_name});
    found.notice += "\nTo reproduce it: " + shell_join(command) + "\n";
    return found;
  }

  const Roll* roll_;
  changes::Fleet* fleet_;
  changes::Inquiry* inquiry_;
  Group landable_;
  TestSettings settings_;
};

}  // namespace

CollideResult give_verdicts(const Roll& roll, changes::Fleet& fleet, changes::Inquiry& inquiry,
                            const changes::Group& landable, const TestSettings& settings) {
  return Verdicts(roll, fleet, inquiry, landable, settings).give();
}

}  // namespace handoff::gate
