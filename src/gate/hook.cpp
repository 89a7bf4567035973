#include "gate/hook.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "changes/notice.hpp"
#include "gate/candidates.hpp"
#include "gate/damage.hpp"
#include "judge/project.hpp"
#include "judge/repository_site.hpp"
#include "sys/error.hpp"
#include "sys/hash.hpp"
#include "sys/json.hpp"

namespace handoff::gate {
namespace {

/// Claude Code passes on 10,000 characters.
constexpr std::size_t room_for_failures = 5000;
constexpr std::size_t room_for_notices = 4000;
constexpr std::size_t failures_shown = 5;

/// Where the work will land: what the main worktree has checked out, or from there the trunk.
std::string trunk_of(const git::Repository& repository, const HookOptions& options) {
  if (!options.base.empty()) return options.base;
  const git::Worktree main = repository.worktrees().at(0);
  if (main.path != repository.root()) return main.branch.empty() ? main.head : main.branch;
  for (const std::string name : {"main", "master", "origin/HEAD", "@{upstream}"}) {
    if (name != main.branch && repository.store().find_commit(name)) return name;
  }
  return "HEAD";
}

/// The merge base. On the trunk itself, what was there when the session began is not its work.
std::string start_of_work(const git::Store& store, const std::string& trunk,
                          const std::string& session_start) {
  const std::string head = store.commit_of("HEAD");
  const auto fork_from = [&](const std::string& commit) {
    const sys::Exit exit = store.try_run({"merge-base", head, commit});
    return exit.ok() ? trim(exit.out) : head;
  };
  store.require_common_history(head, store.commit_of(trunk));
  std::string fork = fork_from(store.commit_of(trunk));
  if (session_start.empty() || !has(Strings{"HEAD", "origin/HEAD", "@{upstream}"}, trunk))
    return fork;
  std::string began = fork_from(session_start);
  const bool has_pulled_since =
      trunk != "HEAD" && store.try_run({"merge-base", "--is-ancestor", began, fork}).ok();
  return has_pulled_since ? fork : began;
}

std::string list_of(const std::vector<TestResult>& failing) {
  std::string text;
  for (const auto& test : std::span(failing).first(std::min(failing.size(), failures_shown))) {
    text += fmt::format("- {} ({})\n  {}\n", test.id, to_string(test.outcome),
                        replace_all(head(test.message, 500), "\n", "\n  "));
  }
  if (failing.size() > failures_shown)
    text += fmt::format("- and {} more\n", failing.size() - failures_shown);
  return text;
}

std::string describe(const Damage& damage) {
  std::string text;
  for (const auto& [handoff, failing, contract_changed] : damage.handoffs) {
    text += fmt::format("\nThe handoff {}, from {} to {}, is now open. {}\n{}{}", handoff.id,
                        handoff.producer, handoff.consumer, handoff.contract,
                        contract_changed
                            ? "Its tests pass as you changed them, but not as they were. Others "
                              "rely on that behaviour:\n"
                            : "",
                        list_of(failing));
  }
  if (!damage.tests.empty()) text += "\nThese tests now fail:\n" + list_of(damage.tests);
  return head(text, room_for_failures);
}

/// What other worktrees have done to the units that this one's changes depend on.
std::string notices(const judge::Project& project, const std::string& trunk, const Strings& changed,
                    const std::string& clues) {
  const Graph& graph = project.config().graph;
  Strings paths;
  for (const auto& unit : units_of(graph, changed)) {
    for (const auto& producer : graph.producers_of(unit)) append(paths, graph.unit(producer).paths);
  }
  const git::Repository& repository = project.repository();
  if (paths.empty() || repository.worktrees().size() < 2) return "";
  const git::Store& store = repository.store();
  std::string text;
  try {
    const Roll roll = call_roll(repository, {}, trunk, project.config().tests.keep);
    for (const auto& sibling : roll.candidates) {
      if (sibling.worktree == repository.root()) continue;
      const std::string change =
          changes::describe_changes(store, store.line({"merge-base", roll.base, sibling.commit}),
                                    sibling.commit, paths, clues, room_for_notices / 2);
      if (!change.empty())
        text += fmt::format("\nMeanwhile {} is changing code that yours depends on:\n\n{}\n",
                            sibling.name, change);
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the failures matter more than this
  }
  return head(text, room_for_notices);
}

/// What git would commit. A hook may be given an index other than the usual one.
std::string staged_tree(const git::Repository& repository, const Path& index) {
  const git::TemporaryIndex copy(repository.store());
  fs::copy_file(index, copy.path());
  return repository.store().line({"write-tree"}, {.index = copy.path()});
}

/// With no `index`, it is about the working tree.
std::string objection(const HookOptions& options, const std::string& session_start,
                      const Path& index) {
  git::require_git();
  const sys::ScratchFolder scratch;
  const git::Repository here(".", scratch.path());
  if (!here.store().find_commit("HEAD")) return "";
  const std::string trunk = trunk_of(here, options);
  const std::string start = start_of_work(here.store(), trunk, session_start);

  const judge::Project project(options.config, start);
  const git::Repository& repository = project.repository();
  const std::string tree = index.empty()
                               ? judge::working_tree(repository, project.config().tests.keep)
                               : staged_tree(repository, index);
  if (tree == project.trusted_tree()) return "";
  judge::SiteJudge judge(
      judge::repository_site(repository, project.config(), tree, options.options), options.options);
  const Damage damage =
      find_damage(judge, project.config().graph, project.trusted_tree(), tree, options.suite);
  if (damage.empty()) return "";
  const std::string failures = describe(damage);
  return fmt::format(
      "The changes since {0} break what worked. Mend that, or say why it has to stay.\n{1}{2}\n"
      "To see it yourself: handoff check --trust {0}\n",
      start.substr(0, 12), failures,
      notices(project, trunk, git::paths_of(repository.store().changes(start, tree)), failures));
}

/// A file for something that has to last from one event of a session to the next.
Path memory_of(const Json& event, const std::string& subject) {
  const Path folder = sys::cache_folder() / "sessions";
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    if (fs::file_time_type::clock::now() - entry.last_write_time(absent) > std::chrono::weeks(2))
      fs::remove(entry, absent);
  }
  return folder / sys::short_hash(text_of(event, "session_id") + "\n" + subject);
}

}  // namespace

std::string warning_for_agent(const std::string& text) {
  return dump({{"systemMessage", "handoff: " + text}}) + "\n";
}

std::string answer_agent(const std::string& event_text, const HookOptions& options) {
  const Json event = parse_object(event_text);
  if (event.is_null()) throw UsageError("the hook's input is not a JSON object");
  if (const std::string folder = text_of(event, "cwd"); !folder.empty()) fs::current_path(folder);
  const std::string kind = text_of(event, "hook_event_name");
  const Path start =
      memory_of(event, "start in " + git::try_git({"rev-parse", "--show-toplevel"}).out);
  if (kind == "SessionStart" && !sys::is_file(start)) {
    const sys::Exit head = git::try_git({"rev-parse", "--verify", "--quiet", "HEAD"});
    if (head.ok()) sys::write_file(start, trim(head.out));
  }
  if (kind != "Stop" && kind != "SubagentStop") return "{}\n";

  const std::string reason = objection(options, sys::read_untrusted(start).value_or(""), {});
  // One mark for each refusal since the agent last began to stop of its own accord.
  const Path tally = memory_of(event, "refusals of " + text_of(event, "agent_id"));
  const std::string marks =
      member(event, "stop_hook_active") == false ? "" : sys::read_untrusted(tally).value_or("");
  if (!reason.empty() && std::ssize(marks) < options.repeats) {
    sys::write_file(tally, marks + "|");
    return dump({{"decision", "block"}, {"reason", reason}}) + "\n";
  }
  fs::remove(tally);
  if (reason.empty()) return "{}\n";
  return warning_for_agent("the agent was sent back " + counted(marks.size(), "time") +
                           ", and may now stop. " + reason);
}

std::string objection_to_commit(const HookOptions& options) {
  // Not from our own copy of the environment, which leaves out git's variables.
  const char* chosen = std::getenv("GIT_INDEX_FILE");
  const std::string index =
      chosen != nullptr ? chosen : trim(git::try_git({"rev-parse", "--git-path", "index"}).out);
  return objection(options, "", fs::absolute(index));
}

}  // namespace handoff::gate
