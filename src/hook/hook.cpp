#include "hook/hook.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "hook/damage.hpp"
#include "hook/start_of_work.hpp"
#include "judge/repository_environment.hpp"
#include "merges/candidates.hpp"
#include "merges/notice.hpp"
#include "projects/open_repository.hpp"
#include "snapshot/working_tree.hpp"
#include "sys/error.hpp"
#include "sys/hash.hpp"
#include "sys/json.hpp"

namespace handoff::hook {
namespace {

/// Claude Code passes on 10,000 characters.
constexpr std::size_t room_for_failures = 5000;
constexpr std::size_t room_for_notices = 4000;
constexpr std::size_t failures_shown = 5;
constexpr std::size_t longest_message = 500;

std::string describe(const Damage& damage) {
  std::string text;
  std::set<std::string> shown;
  Strings alike;
  for (auto [handoff, failing, contract_changed] : damage.handoffs) {
    std::erase_if(failing, [&](const TestResult& test) { return !shown.insert(test.id).second; });
    if (failing.empty() || text.size() > room_for_failures / 2) {
      alike.push_back(handoff.id);
      continue;
    }
    text += fmt::format("\nThe handoff {}, from {} to {}, is now open. {}\n{}{}", handoff.id,
                        handoff.producer, handoff.consumer, handoff.contract,
                        contract_changed
                            ? "Its tests pass as you changed them, but not as they were, and "
                              "others may rely on that:\n"
                            : "",
                        list_of(failing, failures_shown, longest_message));
  }
  if (!alike.empty()) text += "\nThese handoffs are open too: " + join(alike, ", ") + "\n";
  if (!damage.tests.empty())
    text += "\nThese tests now fail:\n" + list_of(damage.tests, failures_shown, longest_message);
  if (!damage.removed.empty()) {
    text += "\nThese tests are gone or skipped, and as they were written they fail:\n" +
            list_of(damage.removed, failures_shown, longest_message);
  }
  return head(text, room_for_failures);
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
        merges::find_candidates(repository, {}, trunk, config.tests.keep);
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

struct Objection {
  std::string text;  ///< empty if there is none
  std::string gist;  ///< the same whenever the same tests are broken
};

std::string gist_of(const Damage& damage) {
  Strings names;
  for (const auto& each : damage.handoffs) names.push_back(each.handoff.id);
  for (const auto* tests : {&damage.tests, &damage.removed}) {
    for (const auto& test : *tests) names.push_back(test.id);
  }
  return sys::short_hash(join(names, "\n"));
}

/// Empty where `check` would not show the damage.
std::string reproduction(const HookOptions& options, const CommitId& start, const Damage& damage,
                         bool is_staged) {
  if (damage.handoffs.empty() && damage.tests.empty()) return "";
  Strings words{"handoff", "check", "--trust", start.abbreviated(12)};
  if (!options.config.empty())
    words.insert(words.end(), {"--config", fs::absolute(options.config)});
  if (!options.options.sandbox) words.emplace_back("--sandbox=off");
  return "\nTo see it yourself" +
         std::string(is_staged ? ", with any edits that are not staged" : "") + ": " +
         shell_join(words) + "\n";
}

/// With no `index`, it is about the working tree.
Objection objection(const git::Repository& here, const HookOptions& options,
                    const std::optional<SessionStart>& session, const Path& index) {
  if (!here.store().find_commit("HEAD")) return {};
  fs::current_path(here.root());
  const std::string trunk = options.base.empty() ? trunk_of(here) : options.base;
  const CommitId start = start_of_work(here, trunk, session);

  const projects::OpenRepository project(options.config, start);
  const git::Repository& repository = project.repository();
  const TreeId tree = index.empty()
                          ? snapshot::working_tree(repository, project.config().tests.keep)
                          : staged_tree(repository, index);
  if (tree == project.trusted_tree() || (session && tree == session->tree)) return {};
  const Config config = project.config_for({tree});
  judge::LocalJudge judge(judge::repository_environment(repository, config, tree, options.options),
                          options.options);
  const auto damage_of = [&](const TreeId& each) {
    return find_damage(judge, config.graph, project.trusted_tree(), each, options.suite);
  };
  Damage damage = damage_of(tree);
  // What an earlier commit was allowed to break does not hold up every later one.
  if (!damage.empty() && !index.empty())
    damage.leave_out(damage_of(repository.store().tree_of(repository.store().commit_of("HEAD"))));
  if (damage.empty()) return {};
  const std::string failures = describe(damage);
  return {fmt::format("The changes since {}, on {}, break what worked. Mend that, unless you were "
                      "asked for it.\n{}{}{}",
                      start.abbreviated(12), trunk, failures,
                      notices(repository, config, trunk,
                              git::paths_of(repository.store().changes(start, tree)), failures),
                      reproduction(options, start, damage, !index.empty())),
          gist_of(damage)};
}

Path sessions_folder() { return sys::cache_folder() / "sessions"; }

void forget_old_sessions() {
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(sessions_folder(), absent)) {
    if (fs::file_time_type::clock::now() - entry.last_write_time(absent) > std::chrono::weeks(2))
      fs::remove(entry, absent);
  }
}

/// A file for something that has to last from one event of a session to the next.
Path memory_of(const Json& event, const std::string& subject) {
  return sessions_folder() / sys::short_hash(text_of(event, "session_id") + "\n" + subject);
}

std::string recall(const Path& memory) { return sys::read_untrusted(memory).value_or(""); }

/// An agent may stop in a submodule or a vendored repository. Another worktree is judged itself.
Path worktree_of(const Json& event) {
  const auto common_folder = [](const Path& folder) {
    return git::try_git({"rev-parse", "--path-format=absolute", "--git-common-dir"}, folder).out;
  };
  const Path folder = event.contains("cwd") ? Path(text_of(event, "cwd")) : fs::current_path();
  const Path first = recall(memory_of(event, "worktree"));
  const bool is_nested = !first.empty() && sys::is_inside(folder, first) &&
                         common_folder(folder) != common_folder(first);
  return is_nested ? first : folder;
}

/// Sends the agent back a few times. After that, the same damage is only a warning.
std::string decide(const Json& event, const Objection& objection, int repeats) {
  const Path tally = memory_of(event, "refusals of " + text_of(event, "agent_id"));
  const Path let_stand = memory_of(event, "let stand for " + text_of(event, "agent_id"));
  // One mark for each refusal since the agent last began to stop of its own accord.
  const std::string marks = member(event, "stop_hook_active") == false ? "" : recall(tally);
  if (!objection.text.empty() && std::ssize(marks) < repeats &&
      recall(let_stand) != objection.gist) {
    sys::write_file(tally, marks + "|");
    return dump({{"decision", "block"}, {"reason", objection.text}}) + "\n";
  }
  fs::remove(tally);
  sys::write_file(let_stand, objection.gist);
  if (objection.text.empty()) return "{}\n";
  return warning_for_agent("the agent was sent back for this, and may now stop. " + objection.text);
}

}  // namespace

std::string warning_for_agent(const std::string& text) {
  return dump({{"systemMessage", "handoff: " + text}}) + "\n";
}

std::string answer_agent(const std::string& event_text, const HookOptions& options) {
  const Json event = parse_object(event_text);
  if (event.is_null()) throw UsageError("the hook's input is not a JSON object");
  const std::string kind = text_of(event, "hook_event_name");
  if (!has(Strings{"SessionStart", "Stop", "SubagentStop"}, kind)) return "{}\n";
  git::require_git();
  forget_old_sessions();
  const sys::ScratchFolder scratch;
  const git::Repository here(worktree_of(event), scratch.path());
  if (here.root().empty()) throw UsageError("this repository has no working tree");
  const Path start = memory_of(event, "start in " + here.root().string());
  if (kind != "SessionStart")
    return decide(event, objection(here, options, SessionStart::from_text(recall(start)), {}),
                  options.repeats);
  // It comes again when a session is resumed or compacted.
  if (!sys::is_file(start) && here.store().find_commit("HEAD")) {
    sys::write_file(start, SessionStart::now(here).text());
    sys::write_file(memory_of(event, "worktree"), here.root().string());
  }
  return "{}\n";
}

std::string objection_to_commit(const HookOptions& options) {
  // Not from our own copy of the environment, which leaves out git's variables.
  const char* chosen = std::getenv("GIT_INDEX_FILE");
  const std::string index =
      chosen != nullptr ? chosen : trim(git::try_git({"rev-parse", "--git-path", "index"}).out);
  git::require_git();
  const sys::ScratchFolder scratch;
  return objection(git::Repository(".", scratch.path()), options, std::nullopt, fs::absolute(index))
      .text;
}

}  // namespace handoff::hook
