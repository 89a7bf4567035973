#include "hook/hook.hpp"

#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <iterator>

#include "cli/commands.hpp"
#include "hook/hosts.hpp"
#include "hook/install.hpp"
#include "render/json.hpp"
#include "sys/error.hpp"

namespace handoff::cli {
namespace {

struct HookArguments {
  std::string action;
  std::string host;
  std::string base;
  std::optional<int> repeats;
  std::optional<int> timeout;
  bool no_suite = false;
  bool instructions = false;
};

ExitCode install(const HookArguments& arguments, const Common& common) {
  Strings flags;
  if (!arguments.base.empty()) flags.push_back("--base=" + arguments.base);
  if (arguments.repeats) flags.push_back("--repeats=" + std::to_string(*arguments.repeats));
  if (arguments.no_suite) flags.emplace_back("--no-suite");
  if (common.sandbox == "off") flags.emplace_back("--sandbox=off");
  if (common.no_cache) flags.emplace_back("--no-cache");
  const hook::Installation done = hook::install_hook({.host = arguments.host,
                                                      .flags = flags,
                                                      .config = common.config,
                                                      .repeats = arguments.repeats,
                                                      .timeout = arguments.timeout,
                                                      .with_instructions = arguments.instructions});
  render::Page page;
  for (const auto& file : done.files) {
    page.line({file.changed ? "Added to " : "Already in ", file.path.string(), ": ",
               file.command.empty() ? render::Span("how to check and land")
                                    : render::Span(file.command, render::Tone::strong)});
  }
  for (const auto& advice : done.advice) page.line({advice});
  print(common, page, render::installation_json(done));
  return holds;
}

ExitCode uninstall(const HookArguments& arguments, const Common& common) {
  const hook::Installation done = hook::remove_hook(arguments.host);
  render::Page page;
  for (const auto& file : done.files)
    page.line({file.changed ? "Removed from " : "It is not in ", file.path.string()});
  if (done.files.empty()) page.line({"No host has it here."});
  print(common, page, render::installation_json(done));
  return holds;
}

ExitCode run_hook(const HookArguments& arguments, const Common& common) {
  hook::HookOptions options{.config = common.config,
                            .base = arguments.base,
                            .suite = !arguments.no_suite,
                            .lists_findings = common.format == "json",
                            .options = judge_options(common)};
  options.repeats = arguments.repeats.value_or(options.repeats);
  if (arguments.timeout || arguments.host != "git")
    options.timeout = Seconds(arguments.timeout.value_or(hook::default_timeout_seconds));
  if (arguments.host == "git") {
    const hook::Objection objection = hook::objection_to_commit(options);
    if (!objection.warning.empty()) complain("warning", objection.warning);
    if (objection.text.empty()) return holds;
    complain("refused", objection.text, "To commit all the same: git commit --no-verify");
    return does_not_hold;
  }
  if (isatty(STDIN_FILENO) != 0)
    throw UsageError("an agent runs this, with its event on standard input",
                     "You want `handoff check`.");
  const hook::Reply reply =
      hook::answer_agent({std::istreambuf_iterator<char>(std::cin), {}}, arguments.host, options);
  if (!reply.log.empty()) complain("warning", reply.log);
  print(reply.json);
  return holds;
}

Action declare_hook(Flags& flags) {
  const auto arguments = std::make_shared<HookArguments>();
  flags.choice("action", arguments->action, {"install", "uninstall", "remove", "run"},
               "Add the hook, take it out (by either word), or act as it");
  flags.choice("host", arguments->host, hook::host_names(),
               "Whose hook it is; by default, that of each agent program that is found");
  flags.text("--base", arguments->base, "REV", "The branch that the work will land on");
  flags.count("--repeats", arguments->repeats, 1, "How often to send an agent back; by default 3");
  flags.count("--timeout", arguments->timeout, 1,
              "The seconds that the host waits for the hook; by default 600");
  flags.toggle("--no-suite", arguments->no_suite, "Run only the handoffs' tests");
  flags.toggle("--instructions", arguments->instructions,
               "Also tell agents how to check and land, in AGENTS.md and a skill");
  return [arguments](const Common& common) {
    if (arguments->action.empty())
      throw UsageError("say `install`, `uninstall` or `run`",
                       "For example: handoff hook install claude");
    if (arguments->action == "run") return run_hook(*arguments, common);
    return (arguments->action == "install" ? install : uninstall)(*arguments, common);
  };
}

}  // namespace

Command hook_command() {
  return {"hook", "Send an agent back when it tries to stop with something broken",
          "handoff hook install claude", declare_hook};
}

}  // namespace handoff::cli
