#include "merges/bisector.hpp"

#include <algorithm>
#include <ranges>

namespace handoff::merges {
namespace {

using regression::Pattern;

constexpr int tries_when_intermittent = 12;
/// Bounds the search for further causes of one failure.
constexpr std::size_t most_searches = 200;

Cause::Kind kind_of(Pattern pattern) {
  return pattern == Pattern::steady ? Cause::Kind::steady : Cause::Kind::intermittent;
}

}  // namespace

Findings Cause::listed() const {
  const auto all = findings | std::views::values;
  return {all.begin(), all.end()};
}

regression::Change Bisector::change_of(const Group& group) {
  regression::Change change{set_->tree_of(group)};
  for (const std::size_t member : group) {
    if (group.size() > 1 && set_->merges({member})) change.parts.push_back(set_->tree_of({member}));
  }
  return change;
}

const Finding* Bisector::shown_on(const Group& group, const Finding& suspect, Probe probe,
                                  int number) {
  return set_->merges(group) ? comparison_->shown_on(change_of(group), suspect, probe, number)
                             : nullptr;
}

bool Bisector::fails(const Group& group, const Search& search) {
  for (int number = 0; number < search.tries; ++number) {
    if (shown_on(group, search.suspect, search.probe, number) != nullptr) return true;
  }
  return false;
}

std::vector<Group> Bisector::examine(const Group& group) {
  if (const auto known = examined_.find(group); known != examined_.end()) return known->second;
  Findings blaming;
  Findings unverified;
  for (auto& finding : comparison_->suspects_on(change_of(group)))
    (finding.blames()    ? blaming
     : finding.refuses() ? unverified
                         : asides_[group])
        .push_back(std::move(finding));
  std::set<Group> inside;
  const auto explain_all = [&](const Findings& suspects) {
    const std::vector<Probe> probes = comparison_->probes_for(suspects);
    for (const auto& suspect : suspects) {
      for (auto& cause : explain(suspect, group, probes)) inside.insert(std::move(cause));
    }
  };
  explain_all(blaming);
  if (inside.empty() && !of_kind(asides_[group], Finding::Kind::flaky).empty())
    explain_all(comparison_->suspects_behind_flakes(change_of(group)));
  for (const auto& finding : unverified) {
    for (auto& cause : explain_unverified(finding, group)) inside.insert(std::move(cause));
  }
  return examined_[group] = {inside.begin(), inside.end()};
}

std::vector<Group> Bisector::explain(const Finding& suspect, const Group& group,
                                     const std::vector<Probe>& probes) {
  // Most failures show every time, so the whole group is repeated only if that search finds
  // nothing.
  if (group.size() > 1) {
    if (auto found = confirmed_causes(group, {suspect, probes.front()}); !found.empty())
      return found;
  }
  const auto [finding, repeats, probe] = comparison_->confirm(change_of(group), suspect, probes);
  if (!finding.blames()) {
    asides_[group].push_back(finding);
    return {};
  }
  if (group.size() > 1 && repeats.pattern != Pattern::chance) {
    const int tries = finding.is_intermittent ? tries_when_intermittent : 1;
    if (auto found = confirmed_causes(group, {suspect, probe, tries}); !found.empty()) return found;
  }
  // No smaller cause holds up, and the group cannot land.
  record(group, group.size() == 1 ? kind_of(repeats.pattern) : Cause::Kind::intermittent, finding,
         repeats);
  return {group};
}

std::vector<Group> Bisector::explain_unverified(const Finding& finding, const Group& group) {
  const Search search{finding, comparison_->probes_for({finding}).front()};
  std::vector<Group> found;
  for (const std::size_t member : group.size() > 1 ? group : Group{}) {
    if (fails({member}, search)) found.push_back({member});
  }
  if (found.empty()) found.push_back(group);
  for (const auto& each : found) record(each, Cause::Kind::unverified, finding, {});
  return found;
}

void Bisector::record(const Group& group, Cause::Kind kind, const Finding& finding,
                      const regression::Repeats& repeats) {
  Cause& cause = causes_[group];
  if (kind > cause.kind) cause = {kind, std::move(cause.findings), repeats.change, repeats.control};
  cause.findings.try_emplace(finding.test.id, finding);
}

std::vector<Group> Bisector::confirmed_causes(const Group& group, const Search& search) {
  std::set<Group> found;
  std::set<Group> tried;
  find_smallest(group, search, found, tried);
  std::vector<Group> confirmed;
  for (const auto& suspects : found) {
    if (confirm(suspects, search)) confirmed.push_back(suspects);
  }
  return confirmed;
}

/// One test can have several causes. Each is found in a group that lacks a member of every other.
void Bisector::find_smallest(const Group& group, const Search& search, std::set<Group>& found,
                             std::set<Group>& tried) {
  if (group.empty() || tried.size() >= most_searches || !tried.insert(group).second) return;
  const auto known = std::ranges::find_if(
      found, [&](const Group& cause) { return std::ranges::includes(group, cause); });
  if (known == found.end() && !fails(group, search)) return;
  const Group cause = known != found.end() ? *known : *found.insert(shrink(group, search)).first;
  for (const std::size_t member : cause)
    find_smallest(without(group, member), search, found, tried);
}

/// Drops ever smaller runs of members while it still fails, until not one more can go.
Group Bisector::shrink(Group group, const Search& search) {
  for (std::size_t size = (group.size() + 1) / 2; group.size() > 1; size = (size + 1) / 2) {
    const std::size_t before = group.size();
    for (std::size_t at = 0; at < group.size();) {
      Group rest = group;
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(at),
                 rest.begin() + static_cast<std::ptrdiff_t>(std::min(at + size, rest.size())));
      if (!rest.empty() && fails(rest, search)) {
        group = std::move(rest);
      } else {
        at += size;
      }
    }
    if (size == 1 && group.size() == before) break;
  }
  // A collision fails on none of its parts. One that needs a partner can hide from the steps above.
  for (const std::size_t member : group.size() > 2 ? group : Group{}) {
    if (fails({member}, search)) return {member};
  }
  return group;
}

/// The controls are the group less each one of its members.
bool Bisector::confirm(const Group& suspects, const Search& search) {
  std::optional<Finding> shown;
  const regression::Sample on_group = [&](int number) {
    const Finding* finding = shown_on(suspects, search.suspect, search.probe, number);
    if (finding != nullptr && !shown) shown = *finding;
    return finding != nullptr;
  };
  const regression::Sample on_controls = [&](int number) {
    return std::ranges::any_of(suspects, [&](std::size_t member) {
      return shown_on(without(suspects, member), search.suspect, search.probe, number) != nullptr;
    });
  };
  regression::Repeats repeats = regression::confirm(on_group, on_controls, search.tries > 1);
  if (repeats.pattern == Pattern::chance) return false;
  shown->tally = repeats.change;
  shown->is_intermittent = repeats.pattern == Pattern::intermittent;
  repeats.control.runs *= static_cast<int>(suspects.size());
  record(suspects, kind_of(repeats.pattern), *shown, repeats);
  return true;
}

bool Bisector::fails_as_known(const Group& group) {
  Findings known;
  for (const auto& [suspects, cause] : causes_) {
    if (!std::ranges::includes(group, suspects)) continue;
    if (cause.kind == Cause::Kind::intermittent || suspects == group) return true;
    std::ranges::copy(cause.listed(), std::back_inserter(known));
  }
  const Probe probe = comparison_->probes_for(known).front();
  return std::ranges::any_of(
      known, [&](const Finding& each) { return shown_on(group, each, probe, 0) != nullptr; });
}

bool Bisector::mends(const Group& cause, const Group& group) {
  const Findings known = causes_.at(cause).listed();
  const Probe probe = comparison_->probes_for(known).front();
  const TestReport& report = comparison_->read(change_of(group), probe, 0).report;
  return std::ranges::all_of(known, [&](const Finding& each) {
    const bool has_to_run = each.kind != Finding::Kind::hidden && !is_outside_tests(each.test.id);
    return shown_on(group, each, probe, 0) == nullptr &&
           (!has_to_run || std::ranges::any_of(report.select(each.test.id), &TestResult::passed));
  });
}

}  // namespace handoff::merges
