#include "hook/hook.hpp"

#include <chrono>

#include "git/program.hpp"
#include "hook/objection.hpp"
#include "record/findings.hpp"
#include "sys/error.hpp"
#include "sys/hash.hpp"
#include "sys/json.hpp"
#include "sys/scratch.hpp"

namespace handoff::hook {
namespace {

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

Json warning(const std::string& text) { return {{"systemMessage", "handoff: " + text}}; }

/// Sends the agent back a few times. After that, the same findings are only a warning.
Json decide(const Json& event, const Path& worktree, const Objection& objection, int repeats) {
  const std::string whose = text_of(event, "agent_id") + " in " + worktree.string();
  const Path tally = memory_of(event, "refusals of " + whose);
  const Path let_stand = memory_of(event, "let stand for " + whose);
  // One mark for each refusal since the agent last began to stop of its own accord.
  const std::string marks = member(event, "stop_hook_active") == false ? "" : recall(tally);
  if (!objection.text.empty() && std::ssize(marks) < repeats &&
      recall(let_stand) != objection.gist) {
    sys::write_file(tally, marks + "|");
    return {{"decision", "block"}, {"reason", objection.text}};
  }
  fs::remove(tally);
  sys::write_file(let_stand, objection.gist);
  if (!objection.text.empty())
    return warning("the agent was sent back for this, and may now stop. " + objection.text);
  return objection.warning.empty() ? Json::object() : warning(objection.warning);
}

}  // namespace

std::string warning_for_agent(const std::string& text) { return dump(warning(text)) + "\n"; }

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
  if (kind != "SessionStart") {
    const Objection objection =
        objection_to(here, options, SessionStart::from_text(recall(start), here.store()), {});
    Json answer = decide(event, here.root(), objection, options.repeats);
    if (options.lists_findings) answer.update(record::findings_fields(objection.findings));
    return dump(answer) + "\n";
  }
  // It comes again when a session is resumed or compacted.
  if (!sys::is_file(start) && here.store().find_commit("HEAD")) {
    sys::write_file(start, SessionStart::now(here).text(here.store()));
    sys::write_file(memory_of(event, "worktree"), here.root().string());
  }
  return "{}\n";
}

Objection objection_to_commit(const HookOptions& options) {
  // Not from our own copy of the environment, which leaves out git's variables.
  const char* chosen = std::getenv("GIT_INDEX_FILE");
  const std::string index =
      chosen != nullptr ? chosen : trim(git::try_git({"rev-parse", "--git-path", "index"}).out);
  git::require_git();
  const sys::ScratchFolder scratch;
  return objection_to(git::Repository(".", scratch.path()), options, std::nullopt,
                      fs::absolute(index));
}

}  // namespace handoff::hook
