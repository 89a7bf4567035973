#include "collide/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/paths.hpp"
#include "merges/notice.hpp"
#include "runners/runner.hpp"

namespace handoff::collide {
namespace {

using merges::Group;

constexpr std::size_t notice_limit = 5000;
constexpr std::size_t failures_shown = 3;
constexpr std::size_t longest_message = 600;

using Kind = merges::Cause::Kind;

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
                         .findings = findings()};
    for (std::size_t member = 0; member < set_->size(); ++member)
      result.branches.push_back(verdict_on(member));
    for (const auto& [group, cause] : bisector_->causes()) {
      if (cause.kind == Kind::intermittent || (cause.kind == Kind::steady && group.size() > 1))
        (cause.kind == Kind::intermittent ? result.intermittent : result.collisions)
            .push_back(collision(group, cause));
    }
    return result;
  }

 private:
  std::vector<TextConflict> conflicts() {
    std::vector<TextConflict> found;
    for (std::size_t one = 0; one < set_->size(); ++one) {
      if (!set_->merges({one}))
        found.push_back({found_->candidates.at(one).conflicts.empty()
                             ? Strings{found_->base_name, name(one)}
                             : Strings{name(one)},
                         set_->merged({one}).conflicts});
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

  const Strings& changed_by(std::size_t member) {
    const auto [known, is_new] = changed_.try_emplace(member);
    if (is_new && set_->merges({member}))
      known->second =
          git::paths_of(set_->store().changes(set_->tree_of({}), set_->tree_of({member})));
    return known->second;
  }

  /// The members that changed the file of a test.
  Strings editors_of(const std::string& test, const Group& group) {
    Strings editors;
    for (const std::size_t member : group) {
      if (std::ranges::any_of(changed_by(member),
                              [&](const auto& file) { return is_within(file, location_of(test)); }))
        editors.push_back(name(member));
    }
    return editors;
  }

  /// Of every merge that was tested, each once.
  std::vector<AttributedFinding> findings() {
    std::map<std::pair<Finding::Kind, std::string>, AttributedFinding> found;
    const auto add = [&](const Finding& finding, Strings branches) {
      Strings& known =
          found.try_emplace({finding.kind, finding.test.id}, AttributedFinding{finding})
              .first->second.branches;
      branches.insert(branches.begin(), known.begin(), known.end());
      known = distinct(branches);
    };
    for (const auto& [group, cause] : bisector_->causes()) {
      for (const auto& [test, finding] : cause.findings) add(finding, set_->names(group));
    }
    for (const auto& [group, asides] : bisector_->asides()) {
      for (const auto& finding : asides)
        add(finding, finding.kind <= Finding::Kind::removed ? editors_of(finding.test.id, group)
                                                            : Strings{});
    }
    const auto all = found | std::views::values;
    return {all.begin(), all.end()};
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
    verdict.verdict = Standing::inconclusive;
    for (const auto& [group, cause] : bisector_->causes()) {
      if (!merges::holds(group, member) || !std::ranges::includes(joined, group)) continue;
      if (cause.kind == Kind::steady) verdict.verdict = Standing::collides;
      append(verdict.because_of, set_->names(merges::without(group, member)));
    }
    verdict.because_of = distinct(verdict.because_of);
    // A collision goes before a conflict, which git will point out by itself.
    if (verdict.verdict == Standing::collides || (set_->merges({member}) && set_->merges(joined)))
      return;
    Group others = landable_;
    std::erase_if(others, [&](std::size_t other) { return !clash(member, other); });
    verdict.verdict = Standing::conflict;
    verdict.because_of = set_->merges({member}) ? set_->names(others.empty() ? landable_ : others)
                         : found_->candidates.at(member).conflicts.empty()
                             ? Strings{found_->base_name}
                             : Strings{};
  }

  BranchVerdict verdict_on(std::size_t member) {
    const merges::Candidate& candidate = found_->candidates.at(member);
    BranchVerdict verdict{candidate, set_->store().tree_of(candidate.commit), Standing::ok};
    const auto own = bisector_->causes().find({member});
    if (own != bisector_->causes().end()) verdict.failing = tests_of(own->second.listed());
    if (own != bisector_->causes().end() && own->second.kind == Kind::steady) {
      verdict.alone = false;
      verdict.because_of = partners_of(member);
      verdict.verdict = verdict.because_of.empty() && !merges::holds(landable_, member)
                            ? Standing::fails_alone
                            : Standing::needs_partner;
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
    Collision found{set_->names(group), tests_of(cause.listed()), cause.tally, cause.controls,
                    name(recipient)};
    const Group others = merges::without(group, recipient);

    const std::string failing = list_of(found.failing, failures_shown, longest_message);
    found.notice = fmt::format(
        "Your work on {} merges cleanly with {}, but then these {}:\n\n{}", found.recipient,
        others.empty() ? found_->base_name : join(set_->names(others), " and "),
        cause.kind == Kind::intermittent ? "fail now and then"
                                         : "fail, though they fail on no part alone",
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
        {"--base", contains(found_->base_name, "HEAD") ? found_->base.str() : found_->base_name});
    found.notice += "\nTo reproduce it: " + shell_join(command) + "\n";
    return found;
  }

  const merges::Candidates* found_;
  merges::MergeSet* set_;
  merges::Bisector* bisector_;
  Group landable_;
  TestSettings settings_;
  std::map<std::size_t, Strings> changed_;
};

}  // namespace

CollideResult give_verdicts(const merges::Candidates& found, merges::MergeSet& set,
                            merges::Bisector& bisector, const merges::Group& landable,
                            const TestSettings& settings) {
  return Verdicts(found, set, bisector, landable, settings).give();
}

}  // namespace handoff::collide
