#include "git/program.hpp"

#include "sys/error.hpp"

namespace handoff::git {

bool starts_no_process(const Strings& args) {
  static const Strings commands{"--version",    "commit-tree", "config",
                                "for-each-ref", "ls-files",    "merge-base",
                                "rev-list",     "rev-parse",   "worktree"};
  return has(commands, args.front());
}

sys::Exit run_git(sys::Command command) {
  command.argv.insert(command.argv.begin(), "git");
  if (!sys::which("git", command.env)) {
    throw EnvironmentError("git is not installed", "Install it: sudo apt-get install git");
  }
  sys::override_with(command.env,
                     {{"LC_ALL", "C"}, {"GIT_OPTIONAL_LOCKS", "0"}, {"GIT_TERMINAL_PROMPT", "0"}});
  return sys::run(command);
}

sys::Exit try_git(const Strings& args, const Path& folder, const sys::Environment& env) {
  return run_git(
      {.argv = args, .folder = folder, .env = env, .is_childless = starts_no_process(args)});
}

std::string require_git() {
  const Strings words = split(trim(try_git({"--version"}).out), ' ');
  std::string version = words.size() > 2 ? words[2] : "0.0";
  const Strings numbers = split(version + ".0", '.');
  if (std::pair(std::stoi(numbers[0]), std::stoi(numbers[1])) < std::pair(2, 39)) {
    throw EnvironmentError("git " + version + " is too old", "Install git 2.39 or later.");
  }
  return version;
}

bool can_name_a_branch(const std::string& name) {
  return !name.starts_with('-') && name != "HEAD" &&
         try_git({"check-ref-format", "refs/heads/" + name}).ok();
}

}  // namespace handoff::git
