#include "collide/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/paths.hpp"
#include "merges/notice.hpp"
#include "runners/runner.hpp"

namespace handoff::collide {
namespace {

using merges::Group;

constexpr std::size_t notice_limit = 5000;
constexpr std::size_t failures_shown = 3;
constexpr std::size_t longest_message = 600;

std::vector<TestResult> failures_of(const merges::Cause& cause) {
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
  Verdicts(const merges::Candidates& found, merges::MergeSet& set, merges::Bisector& bisector,
           Group landable, TestSettings settings)
      : found_(&found),
        set_(&set),
        bisector_(&bisector),
        landable_(std::move(landable)),
        settings_(std::move(settings)) {}

  CollideResult give() {
    CollideResult result{.base_name = found_->base_name,
                         .base = found_->base,
                         .conflicts = conflicts(),
                         .landable = set_->names(landable_),
                         .landable_tree = set_->tree_of(landable_),
                         .flaky = bisector_->flaky(),
                         .already_failing = bisector_->already_failing(),
                         .vanished = vanished()};
    for (std::size_t member = 0; member < set_->size(); ++member)
      result.branches.push_back(verdict_on(member));
    for (const auto& [group, cause] : bisector_->causes()) {
      if (cause.intermittent || group.size() > 1)
        (cause.intermittent ? result.intermittent : result.collisions)
            .push_back(collision(group, cause));
    }
    return result;
  }

 private:
  std::vector<TextConflict> conflicts() {
    std::vector<TextConflict> found;
    for (std::size_t one = 0; one < set_->size(); ++one) {
      if (!set_->merges({one}))
        found.push_back({{found_->base_name, name(one)}, set_->merged({one}).conflicts});
      for (std::size_t other = one + 1; other < set_->size(); ++other) {
        if (clash(one, other))
          found.push_back({set_->names({one, other}), set_->merged({one, other}).conflicts});
      }
    }
    return found;
  }

  bool clash(std::size_t one, std::size_t other) {
    return set_->merges({one}) && set_->merges({other}) && !set_->fit(one, other);
  }

  [[nodiscard]] const std::string& name(std::size_t member) const {
    return found_->candidates.at(member).name;
  }

  Strings changed_by(std::size_t member) {
    return git::paths_of(set_->store().changes(set_->tree_of({}), set_->tree_of({member})));
  }

  /// Tests that pass on the base and that a merge no longer has. Nothing fails, so they need
  /// telling.
  std::vector<VanishedTest> vanished() {
    std::map<std::string, std::set<std::size_t>> suspects;
    for (const auto& [group, causes] : bisector_->examined()) {
      const TestReport& report = bisector_->answer_for(group).suite;
      for (const auto& [id, result] : bisector_->answer_for({}).suite.tests()) {
        if (result.passed() && is_gone(id, bisector_->answer_for({}).suite, report))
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
    for (const auto& [examined, causes] : bisector_->examined()) {
      if (examined.size() < 2 || !merges::holds(examined, member) ||
          !bisector_->mends({member}, examined))
        continue;
      Group group = examined;
      for (const std::size_t other : merges::without(examined, member)) {
        const Group rest = merges::without(group, other);
        if (rest.size() > 1 && set_->merges(rest) && bisector_->mends({member}, rest)) group = rest;
      }
      return set_->names(merges::without(group, member));
    }
    return {};
  }

  /// Why one that has no failure of its own cannot join the landable set.
  void explain_exclusion(std::size_t member, BranchVerdict& verdict) {
    const Group joined = merges::with(landable_, member);
    verdict.verdict = verdict::inconclusive;
    for (const auto& [group, cause] : bisector_->causes()) {
      if (!merges::holds(group, member) || !std::ranges::includes(joined, group)) continue;
      if (!cause.intermittent) verdict.verdict = verdict::collides;
      append(verdict.because_of, set_->names(merges::without(group, member)));
    }
    verdict.because_of = distinct(verdict.because_of);
    // A collision goes before a conflict, which git will point out by itself.
    if (verdict.verdict == verdict::collides || (set_->merges({member}) && set_->merges(joined)))
      return;
    Group others = landable_;
    std::erase_if(others, [&](std::size_t other) { return !clash(member, other); });
    verdict.verdict = verdict::conflict;
    verdict.because_of = set_->merges({member}) ? set_->names(others.empty() ? landable_ : others)
                                                : Strings{found_->base_name};
  }

  BranchVerdict verdict_on(std::size_t member) {
    const merges::Candidate& candidate = found_->candidates.at(member);
    BranchVerdict verdict{candidate, set_->store().tree_of(candidate.commit), verdict::ok};
    const auto own = bisector_->causes().find({member});
    if (own != bisector_->causes().end() && !own->second.intermittent) {
      verdict.alone = false;
      verdict.failing = failures_of(own->second);
      verdict.because_of = partners_of(member);
      verdict.verdict = verdict.because_of.empty() && !merges::holds(landable_, member)
                            ? verdict::fails_alone
                            : verdict::needs_partner;
      return verdict;
    }
    if (const auto alone = bisector_->examined().find({member});
        alone != bisector_->examined().end() && alone->second.empty())
      verdict.alone = true;
    if (!merges::holds(landable_, member)) explain_exclusion(member, verdict);
    return verdict;
  }

  /// The notice is for a member that has to wait: it is the one who must adapt.
  Collision collision(const Group& group, const merges::Cause& cause) {
    const auto waiting = std::find_if(group.rbegin(), group.rend(), [&](std::size_t member) {
      return !merges::holds(landable_, member);
    });
    const std::size_t recipient = waiting == group.rend() ? group.back() : *waiting;
    Collision found{set_->names(group), failures_of(cause), cause.tally, cause.controls,
                    name(recipient)};
    const Group others = merges::without(group, recipient);

    const std::string failing = list_of(found.failing, failures_shown, longest_message);
    found.notice = fmt::format(
        "Your work on {} merges cleanly with {}, but then these {}:\n\n{}", found.recipient,
        others.empty() ? found_->base_name : join(set_->names(others), " and "),
        cause.intermittent ? "fail now and then" : "fail, though they fail on no part alone",
        failing);

    const git::Store& store = set_->store();
    const std::string clues = failing + store.patch(set_->tree_of({}), set_->tree_of({recipient}));
    for (const std::size_t other : others) {
      // Its tests say little about what broke, unless they are all that it changed.
      Strings paths = changed_by(other);
      Strings code = paths;
      std::erase_if(code, [&](const auto& path) {
        return any_covers(runners::runner_of(settings_).test_files, path);
      });
      found.notice +=
          fmt::format("\nWhat {} changed:\n\n{}\n", name(other),
                      merges::describe_changes(store, set_->tree_of({}), set_->tree_of({other}),
                                               code.empty() ? paths : code, clues,
                                               notice_limit / others.size()));
    }
    Strings command{"handoff", "collide"};
    for (const std::size_t member : group)
      command.push_back(found_->candidates.at(member).argument);
    command.insert(
        command.end(),
        {"--base", contains(found_->base_name, "HEAD") ? found_->base : found_->base_name});
    found.notice += "\nTo reproduce it: " + shell_join(command) + "\n";
    return found;
  }

  const merges::Candidates* found_;
  merges::MergeSet* set_;
  merges::Bisector* bisector_;
  Group landable_;
  TestSettings settings_;
};

}  // namespace

CollideResult give_verdicts(const merges::Candidates& found, merges::MergeSet& set,
                            merges::Bisector& bisector, const merges::Group& landable,
                            const TestSettings& settings) {
  return Verdicts(found, set, bisector, landable, settings).give();
}

}  // namespace handoff::collide
