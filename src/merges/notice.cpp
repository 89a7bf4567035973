#include "merges/notice.hpp"

#include <fmt/format.h>

#include "core/paths.hpp"
#include "merges/change_summary.hpp"

namespace handoff::merges {
namespace {

constexpr std::size_t room_for_changes = 6000;
constexpr std::size_t failures_shown = 3;
constexpr std::size_t longest_message = 600;

std::string what_happens(const Cause& cause, bool is_alone) {
  if (cause.kind == Cause::Kind::unverified) return "cannot be run, so nothing proves it";
  if (cause.kind == Cause::Kind::intermittent) return "fail now and then";
  return is_alone ? "fail" : "fail, though no branch fails them alone";
}

}  // namespace

std::vector<Notices::Side> Notices::sides_of(std::size_t reader, const Group& others) const {
  const git::Store& store = set_->store();
  const CommitId& own = found_->candidates.at(reader).commit;
  const CommitId fork = store.merge_base(onto_, own).value_or(onto_);
  std::vector<Side> sides;
  for (const std::size_t other : others) {
    sides.push_back({"What " + set_->names({other}).front() + " changed:", set_->tree_of({}),
                     set_->tree_of({other})});
  }
  if (others.empty()) {
    const std::string subjects =
        store.line({"rev-list", "--first-parent", "--max-count=10", "--no-commit-header",
                    "--format=- %h %s", found_->base, "^" + fork.str()});
    sides.push_back({"What has landed on " + found_->base_name + " since you began:\n\n" +
                         head(subjects, longest_message),
                     fork, found_->base});
  }
  sides.push_back({"What you changed:", fork, own});
  return sides;
}

std::string Notices::show(const std::vector<Side>& sides, const Strings& only,
                          const std::string& clues) const {
  const git::Store& store = set_->store();
  const std::size_t limit = room_for_changes / sides.size();
  std::string text;
  for (const auto& side : sides) {
    const Side& opposite = &side == &sides.back() ? sides.front() : sides.back();
    const std::string words = clues + store.patch(opposite.from, opposite.to);
    const Strings paths = only.empty() ? git::paths_of(store.changes(side.from, side.to)) : only;
    // Tests say little about what broke, unless they are all that a side changed.
    Strings code = paths;
    std::erase_if(code, [&](const auto& path) { return any_covers(test_files_, path); });
    const std::string change =
        code.empty() || !only.empty()
            ? describe_hunks(store, side.from, side.to, paths, words, limit)
            : describe_changes(store, side.from, side.to, code, words, limit);
    if (!change.empty()) text += fmt::format("\n{}\n\n{}\n", side.heading, change);
  }
  return text;
}

std::string Notices::next_steps(const Group& group) const {
  Strings command{"handoff", "collide"};
  for (const std::size_t member : group) command.push_back(found_->candidates.at(member).argument);
  command.insert(
      command.end(),
      {"--base", contains(found_->base_name, "HEAD") ? found_->base.str() : found_->base_name});
  return fmt::format(
      "{}{} {} into your branch, mend what fails, and commit.\nTo reproduce it: {}\n",
      next_steps_heading, group.size() > 1 ? "once the other work has landed, merge" : "merge",
      found_->base_name, shell_join(command));
}

std::string Notices::of_failure(std::size_t reader, const Group& group, const Cause& cause) const {
  const Group others = without(group, reader);
  Findings findings = cause.listed();
  for (auto& each : findings) {
    if (each.kind == Finding::Kind::hidden || each.kind == Finding::Kind::contract_changed)
      each.test.message = "It fails as it was first written. " + each.test.message;
  }
  const std::string failing = list_of(tests_of(findings), failures_shown, longest_message);
  return fmt::format("Your work on {} merges cleanly with {}, but then these {}:\n\n{}{}{}",
                     set_->names({reader}).front(),
                     others.empty() ? found_->base_name : join(set_->names(others), " and "),
                     what_happens(cause, others.empty()), failing,
                     show(sides_of(reader, others), {}, failing), next_steps(group));
}

std::string Notices::of_conflict(std::size_t reader, const Group& others) const {
  const Candidate& own = found_->candidates.at(reader);
  const Strings& paths = set_->merged(with(others, reader)).conflicts;
  const std::string files = head(join(paths, ", "), longest_message);
  if (!own.conflicts.empty())
    return fmt::format("A merge in {} has left conflicts in {}. Resolve them, and commit.\n",
                       own.worktree.string(), files);
  return fmt::format(
      "Your work on {} conflicts with {} in {}. {} {} into it, and keep what both sides meant.\n{}",
      own.name, others.empty() ? found_->base_name : join(set_->names(others), " and "), files,
      others.empty() ? "Merge" : "With that landed, merge", found_->base_name,
      show(sides_of(reader, others), paths, ""));
}

}  // namespace handoff::merges
