#include "hook/install.hpp"

#include <algorithm>

#include "config/user_files.hpp"
#include "core/paths.hpp"
#include "git/store.hpp"
#include "sys/error.hpp"
#include "sys/json.hpp"

namespace handoff::hook {
namespace {

constexpr int seconds_allowed = 600;

/// By name if it can be, since settings are often committed.
std::string our_program() {
  const Path self = fs::read_symlink("/proc/self/exe");
  std::error_code absent;
  return fs::equivalent(sys::which("handoff").value_or(""), self, absent) ? "handoff"
                                                                          : self.string();
}

/// As `install` writes it. One that the user has built on is theirs, and is never replaced.
bool is_ours(const Path& file, const std::string& command) {
  if (!contains(command, "handoff") || !contains(command, " hook run")) return false;
  const Strings words = shell_words(command);
  const auto is_option = [](const std::string& word) {
    return word == "git" || word.starts_with("--");
  };
  if (words.size() >= 3 && words[1] == "hook" && shell_join(words) == command &&
      std::all_of(words.begin() + 3, words.end(), is_option))
    return true;
  throw UsageError(
      file.string() + " already runs the hook in a way of its own, so it was left alone",
      "Edit this there: " + trim(command));
}

Path git_says(const Strings& args) {
  const sys::Exit exit = git::try_git(args);
  if (!exit.ok())
    throw UsageError("this is not the checkout of a git repository",
                     "Run this inside one, or name one with -C.");
  return first_line(exit.out);
}

void put_in(const Path& file, Json& groups, const std::string& command) {
  for (auto& group : groups) {
    if (!member(group, "hooks").is_array()) continue;
    for (auto& hook : group["hooks"]) {
      if (!is_ours(file, text_of(hook, "command"))) continue;
      hook["command"] = command;
      return;
    }
  }
  const Json hook{{"type", "command"}, {"command", command}, {"timeout", seconds_allowed}};
  groups.push_back({{"hooks", Json::array({hook})}});
}

void take_out(const Path& file, Json& groups) {
  Json kept = Json::array();
  for (auto& group : groups) {
    Json others = Json::array();
    for (const auto& hook : member(group, "hooks")) {
      if (!is_ours(file, text_of(hook, "command"))) others.push_back(hook);
    }
    const bool had_ours = others.size() < member(group, "hooks").size();
    if (had_ours) group["hooks"] = others;
    if (!had_ours || !others.empty()) kept.push_back(group);
  }
  groups = kept;
}

/// Claude Code and Codex have the same form of settings. With no `command`, ours is taken out.
std::string merged_settings(const Path& file, const std::string& text, const std::string& command) {
  Json settings = trim(text).empty() ? Json::object() : parse_object(text);
  const Json before = settings;
  const auto require = [&](bool holds) {
    if (!holds)
      throw UsageError(
          file.string() + " is not JSON of the form that hooks have, so it was left alone",
          "Correct it, and run this again. JSON has no comments or trailing commas.");
  };
  require(settings.is_object());
  if (command.empty() && !contains(text, " hook run")) return text;
  Json& hooks = settings["hooks"];
  require(hooks.is_null() || hooks.is_object());
  for (const char* event : {"SessionStart", "Stop", "SubagentStop"}) {
    require(hooks[event].is_null() || hooks[event].is_array());
    command.empty() ? take_out(file, hooks[event]) : put_in(file, hooks[event], command);
    if (hooks[event].empty()) hooks.erase(event);
  }
  if (hooks.empty()) settings.erase("hooks");
  return settings == before ? text : dump(settings, 2) + "\n";
}

/// Ours goes first, since a script may end in `exec` or `exit`.
std::string merged_script(const Path& file, const std::string& text, const std::string& command) {
  const std::string ending = " || [ $? -ne 1 ] || exit 1";
  const std::string ours = command.empty() ? "" : command + ending + "\n";
  if (trim(text).empty() && !command.empty()) return "#!/bin/sh\n" + ours;
  std::string merged = text.ends_with('\n') ? text : text + "\n";
  for (const auto& line : split(text, '\n')) {
    if (!trim(line).starts_with('#') && is_ours(file, replace_all(line, ending, "")))
      return replace_all(merged, line + "\n", ours);
  }
  if (command.empty()) return text;
  const bool names_interpreter = merged.starts_with("#!");
  const auto is_shell = [](const std::string& word) {
    return has(Strings{"sh", "bash", "dash", "zsh"}, file_name_of(word));
  };
  if (names_interpreter && std::ranges::none_of(split(first_line(merged), ' '), is_shell))
    throw UsageError(file.string() + " is not a shell script, so it was left alone",
                     "Have it run: " + command);
  return merged.insert(names_interpreter ? merged.find('\n') + 1 : 0, ours);
}

/// With no `command`, it removes ours.
Installation set_hook(const std::string& host, const std::string& command) {
  const Path root = git_says({"rev-parse", "--show-toplevel"});
  Installation done{.command = command};
  if (host == "git") {
    done.file = git_says({"rev-parse", "--path-format=absolute", "--git-path", "hooks/pre-commit"});
    const Path git = git_says({"rev-parse", "--path-format=absolute", "--git-common-dir"});
    if (!sys::is_inside(done.file, root) && !sys::is_inside(done.file, git)) {
      throw UsageError(
          done.file.string() + " may serve other repositories too, so it was left alone",
          "Have it run: " + done.command);
    }
    // Husky writes the files in _ anew, and has them run those beside it.
    if (done.file == root / ".husky/_/pre-commit") done.file = root / ".husky/pre-commit";
    done.advice = "It serves every worktree. To commit all the same: git commit --no-verify";
  } else {
    done.file = root / (host == "claude" ? ".claude/settings.json" : ".codex/hooks.json");
    done.advice = "Commit it, so that every worktree has it.";
    if (host == "codex") done.advice += " Codex runs it once you have trusted it, under /hooks.";
  }

  const Path target = fs::weakly_canonical(done.file);
  const bool exists = sys::is_file(target);
  if (host == "git" && exists && done.file.parent_path().filename() != ".husky" &&
      (fs::status(target).permissions() & fs::perms::owner_exec) == fs::perms::none)
    throw UsageError(done.file.string() + " is switched off, so it was left alone",
                     "Make it executable, or remove it.");
  const std::string text = exists ? config::read_text(target) : "";
  const std::string merged =
      (host == "git" ? merged_script : merged_settings)(done.file, text, done.command);
  done.changed = merged != text;
  if (!done.changed) return done;
  const fs::perms mode = fs::status(target).permissions();
  sys::write_file(target, merged, host == "git");
  if (exists) fs::permissions(target, mode);
  return done;
}

}  // namespace

Installation install_hook(const std::string& host, const Strings& flags, const Path& config) {
  const Path root = git_says({"rev-parse", "--show-toplevel"});
  Strings words{our_program(), "hook", "run"};
  if (host == "git") words.emplace_back("git");
  append(words, flags);
  if (!config.empty())
    words.push_back("--config=" + fs::weakly_canonical(config).lexically_proximate(root).string());
  return set_hook(host, shell_join(words));
}

Installation remove_hook(const std::string& host) { return set_hook(host, ""); }

}  // namespace handoff::hook
