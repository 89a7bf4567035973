#include "hook/objection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "judge/local_judge.hpp"
#include "judge/repository_environment.hpp"
#include "merges/candidates.hpp"
#include "merges/notice.hpp"
#include "regression/comparison.hpp"
#include "snapshot/working_tree.hpp"
#include "sys/hash.hpp"

namespace handoff::hook {
namespace {

/// Claude Code passes on 10,000 characters.
constexpr std::size_t room_for_failures = 5000;
constexpr std::size_t room_for_notices = 4000;
constexpr std::size_t failures_shown = 5;
constexpr std::size_t longest_message = 500;
constexpr std::size_t contracts_shown = 3;

Findings those_that(Findings findings, const std::function<bool(const Finding&)>& are_wanted) {
  std::erase_if(findings, std::not_fn(are_wanted));
  return findings;
}

std::string listed(const Findings& findings) {
  std::string text;
  for (const auto kind : Finding::kinds) {
    const std::vector<TestResult> tests = tests_of(of_kind(findings, kind));
    if (!tests.empty())
      text += fmt::format("\n{}:\n{}", heading_of(kind),
                          list_of(tests, failures_shown, longest_message));
  }
  return head(text, room_for_failures);
}

/// The handoffs that these findings open, those nearest to the change first.
std::string open_handoffs(const Findings& findings, const Graph& graph, const Strings& changed) {
  std::vector<Handoff> open = graph.handoffs;
  std::erase_if(open, [&](const Handoff& handoff) {
    return std::ranges::none_of(
        findings, [&](const Finding& each) { return has(each.handoffs, handoff.id); });
  });
  const Strings touched = graph.owners_of(changed);
  std::ranges::stable_sort(open, std::greater(),
                           [&](const Handoff& each) { return each.nearness_to(touched); });
  std::string text;
  Strings others;
  for (const auto& handoff : open) {
    if (&handoff >= open.data() + std::min(open.size(), contracts_shown)) {
      others.push_back(handoff.id);
      continue;
    }
    text +=
        fmt::format("\nThe handoff {}, from {} to {}, is now open. {}\n", handoff.id,
                    handoff.producer, handoff.consumer, head(handoff.contract, longest_message));
  }
  return text +
         (others.empty()
              ? ""
              : "These handoffs are open too: " + head(join(others, ", "), longest_message) + "\n");
}

/// What other worktrees have done to the units that this one's changes depend on.
std::string notices(const git::Repository& repository, const Config& config,
                    const std::string& trunk, const Strings& changed, const std::string& clues) {
  const Graph& graph = config.graph;
  Strings paths;
  for (const auto& unit : graph.owners_of(changed)) {
    for (const auto& producer : graph.producers_of(unit)) append(paths, graph.unit(producer).paths);
  }
  if (paths.empty() || repository.worktrees().size() < 2) return "";
  const git::Store& store = repository.store();
  std::string text;
  try {
    const merges::Candidates found =
        merges::find_candidates(repository, {}, trunk, merges::Untracked::included);
    for (const auto& sibling : found.candidates) {
      if (sibling.worktree == repository.root()) continue;
      const std::string change = merges::describe_changes(
          store, store.merge_base(found.base, sibling.commit).value_or(found.base), sibling.commit,
          paths, clues, room_for_notices / 2);
      if (!change.empty())
        text += fmt::format("\nMeanwhile {} is changing code that yours depends on:\n\n{}\n",
                            sibling.name, change);
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the failures matter more than this
  }
  return head(text, room_for_notices);
}

/// What git would commit. A hook may be given an index other than the usual one.
TreeId staged_tree(const git::Repository& repository, const Path& index) {
  const git::TemporaryIndex copy(repository.store());
  fs::copy_file(index, copy.path());
  return repository.store().write_tree({.index = copy.path()});
}

std::string reproduction(const HookOptions& options, const CommitId& start, bool is_staged) {
  Strings words{"handoff", "check", "--trust", start.abbreviated(12)};
  if (!options.config.empty())
    words.insert(words.end(), {"--config", fs::absolute(options.config)});
  if (!options.options.sandbox) words.emplace_back("--sandbox=off");
  return "\nTo see it yourself" +
         std::string(is_staged ? ", with any edits that are not staged" : "") + ": " +
         shell_join(words) + "\n";
}

std::set<std::string> broken_on(regression::Comparison& comparison, const TreeId& tree) {
  std::set<std::string> tests;
  for (const auto& finding : comparison.findings_on({tree})) {
    if (finding.blames()) tests.insert(finding.test.id);
  }
  return tests;
}

/// What was broken before this work began: by an earlier commit that was let through, or by the
/// user's uncommitted draft.
std::set<std::string> broken_earlier(regression::Comparison& comparison, const git::Store& store,
                                     const std::optional<SessionStart>& session, bool is_staged) {
  if (is_staged) return broken_on(comparison, store.tree_of(store.commit_of("HEAD")));
  if (!session || session->tree == store.tree_of(session->head)) return {};
  std::set<std::string> tests = broken_on(comparison, session->tree);
  for (const auto& test :
       tests.empty() ? tests : broken_on(comparison, store.tree_of(session->head)))
    tests.erase(test);
  return tests;
}

}  // namespace

Objection objection_to(const git::Repository& here, const HookOptions& options,
                       const std::optional<SessionStart>& session, const Path& index) {
  const git::Store& store = here.store();
  if (!store.find_commit("HEAD")) return {};
  fs::current_path(here.root());
  const std::string trunk = options.base.empty() ? trunk_of(here) : options.base;
  const CommitId start = start_of_work(here, trunk, session);
  const TreeId tree = index.empty() ? snapshot::working_tree(here, {}) : staged_tree(here, index);
  if (tree == store.tree_of(start) || (session && tree == session->tree)) return {};
  if (const Strings paths = index.empty() ? merges::unresolved_conflicts(here) : Strings{};
      !paths.empty())
    return {"A merge has left conflicts that are not resolved, in " +
                head(join(paths, ", "), longest_message) + ".\n",
            "conflicts"};

  regression::Work work{.trees = {tree}, .checkouts = {here.root()}};
  if (session && here.worktrees().at(0).path == here.root()) work.users_draft = session->tree;
  const regression::Baseline baseline =
      regression::open_baseline(here, store.tree_of(start), work, options.config);
  judge::LocalJudge judge(
      judge::repository_environment(here, baseline.config, baseline.tree, options.options),
      options.options);
  regression::Comparison comparison(judge, store, baseline, {.with_suite = options.suite}, tree);
  Objection objection{.findings = comparison.findings_on({tree})};

  const std::set<std::string> earlier =
      verdict_of(objection.findings) == Verdict::refused
          ? broken_earlier(comparison, store, session, !index.empty())
          : std::set<std::string>{};
  const auto is_own = [&](const Finding& each) {
    return each.blames() && !earlier.contains(each.test.id);
  };
  const Findings own = those_that(objection.findings, is_own);
  const Findings others = those_that(
      objection.findings, [&](const Finding& each) { return each.refuses() && !is_own(each); });
  if (!others.empty())
    objection.warning =
        "this work is not proven, though its author is not at fault.\n" + listed(others);
  if (own.empty()) return objection;

  const Strings changed = git::paths_of(store.changes(start, tree));
  const std::string failures =
      head(open_handoffs(own, baseline.config.graph, changed) + listed(own), room_for_failures);
  objection.text = fmt::format(
      "The changes since {}, on {}, break what worked. Mend that, unless you were asked for "
      "it.\n{}{}{}",
      start.abbreviated(12), trunk, failures,
      notices(here, baseline.config, trunk, changed, failures),
      reproduction(options, start, !index.empty()));
  Strings tests;
  for (const auto& finding : own) tests.push_back(finding.test.id);
  objection.gist = sys::short_hash(join(tests, "\n"));
  return objection;
}

}  // namespace handoff::hook
