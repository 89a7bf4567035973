#include "hook/install.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "git/program.hpp"
#include "hook/command.hpp"
#include "hook/edits.hpp"
#include "hook/host_settings.hpp"
#include "hook/instructions.hpp"
#include "hook/pre_commit.hpp"
#include "sys/environment.hpp"
#include "sys/error.hpp"

namespace handoff::hook {
namespace {

Path current_root() {
  const sys::Exit exit = git::try_git({"rev-parse", "--show-toplevel"});
  if (!exit.ok())
    throw UsageError("this is not the checkout of a git repository",
                     "Run this inside one, or name one with -C.");
  return first_line(exit.out);
}

std::vector<const Host*> hosts_in_use(const Path& root) {
  std::vector<const Host*> found;
  for (const auto& host : hosts()) {
    if (std::ranges::any_of(host.programs,
                            [](const auto& each) { return sys::which(each).has_value(); }) ||
        std::ranges::any_of(host.traces,
                            [&](const auto& each) { return sys::path_exists(root / each); }))
      found.push_back(&host);
  }
  if (found.empty())
    throw UsageError("found no agent program, on the PATH or by its files here",
                     "Say whose hook it is: " + join(host_names(), ", ") +
                         ". For example: handoff hook install claude");
  return found;
}

Strings flags_for(const InstallRequest& request, const Path& root, std::optional<int> timeout) {
  Strings flags = request.flags;
  if (timeout) flags.push_back("--timeout=" + std::to_string(*timeout));
  if (!request.config.empty())
    flags.push_back("--config=" +
                    fs::weakly_canonical(request.config).lexically_proximate(root).string());
  return flags;
}

Installation install_for_git(const InstallRequest& request, const Path& root) {
  if (request.with_instructions)
    throw UsageError("--instructions are for agents, not for git",
                     "For example: handoff hook install claude --instructions");
  const Path file = pre_commit_file(root);
  const std::string command = command_for("git", flags_for(request, root, request.timeout));
  require_editable(file, root, command);
  Edits edits(root);
  edits.plan({file, "git", command}, merged_script(file, text_in(file), command));
  return {edits.carry_out(),
          {"It serves every worktree. To commit all the same: git commit --no-verify"}};
}

void plan_hook(Edits& edits, const Host& host, const InstallRequest& request, const Path& root) {
  const Path file = root / host.settings.file;
  const std::string text = text_in(file);
  // A time that the user has set in the file stays, and the hook has to know of it.
  std::optional<int> timeout = request.timeout ? request.timeout : timeout_in(host, text);
  if (timeout == default_timeout_seconds) timeout.reset();
  const std::string command = command_for(host.name, flags_for(request, root, timeout));
  edits.plan({file, host.name, command},
             with_hook(host, file, text, command, timeout.value_or(default_timeout_seconds)));
}

Strings advice_for(const std::vector<const Host*>& chosen, const InstallRequest& request,
                   const Path& root) {
  Strings advice{chosen.size() > 1 || request.with_instructions
                     ? "Commit these, so that new worktrees have them. The others get them when "
                       "they merge that commit."
                     : "Commit it, so that new worktrees have it. The others get it when they "
                       "merge that commit."};
  for (const Host* host : chosen) {
    if (!host->advice.empty()) advice.push_back(host->advice);
    if (const int most = refusals_honoured(*host); request.repeats > most)
      advice.push_back(
          fmt::format("{} honours only {} refusals in a row, so --repeats is {} there.", host->name,
                      most, most));
  }
  if (!request.with_instructions && !has_instructions(glance_at(root / "AGENTS.md")))
    advice.emplace_back(
        "To tell agents how to check and land, in AGENTS.md and a skill, add --instructions.");
  return advice;
}

void plan_removal_of_instructions(Edits& edits, const std::vector<const Host*>& leaving,
                                  const Path& root) {
  std::set<Path> needed;
  for (const auto& host : hosts()) {
    if (std::ranges::count(leaving, &host) > 0 ||
        !mentions_hook(glance_at(root / host.settings.file)))
      continue;
    for (const auto& file : instruction_files(host, root))
      needed.insert(fs::weakly_canonical(file));
  }
  for (const Host* host : leaving) {
    for (const auto& file : instruction_files(*host, root)) {
      if (!needed.contains(fs::weakly_canonical(file)) && !edits.covers(file) &&
          has_instructions(glance_at(file)))
        edits.plan_removal({file}, without_instructions(file, text_in(file)));
    }
  }
}

}  // namespace

Installation install_hook(const InstallRequest& request) {
  const Path root = current_root();
  if (request.host == "git") return install_for_git(request, root);
  const std::vector<const Host*> chosen =
      request.host.empty() ? hosts_in_use(root) : std::vector{find_host(request.host)};
  Edits edits(root);
  for (const Host* host : chosen) plan_hook(edits, *host, request, root);
  for (const Host* host : chosen) {
    for (const auto& file : instruction_files(*host, root)) {
      if (request.with_instructions && !edits.covers(file))
        edits.plan({file}, with_instructions(file, text_in(file)));
    }
  }
  return {edits.carry_out(), advice_for(chosen, request, root)};
}

Installation remove_hook(const std::string& host) {
  const Path root = current_root();
  Edits edits(root);
  std::vector<const Host*> leaving;
  for (const auto& each : hosts()) {
    if (!host.empty() && host != each.name) continue;
    leaving.push_back(&each);
    const Path file = root / each.settings.file;
    if (!host.empty() || mentions_hook(glance_at(file)))
      edits.plan_removal({file, each.name}, without_hook(each, file, text_in(file)));
  }
  const Path script = pre_commit_file(root);
  if (host == "git" ||
      (host.empty() && is_repositorys_own(script, root) && mentions_hook(glance_at(script)))) {
    require_editable(script, root, "");
    edits.plan_removal({script, "git"}, merged_script(script, text_in(script), ""));
  }
  plan_removal_of_instructions(edits, leaving, root);
  return {edits.carry_out(), {}};
}

}  // namespace handoff::hook
