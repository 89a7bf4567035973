#include "hook/hook.hpp"

#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <iterator>

#include "cli/commands.hpp"
#include "hook/install.hpp"
#include "render/json.hpp"
#include "sys/error.hpp"

namespace handoff::cli {
namespace {

struct Arguments {
  std::string action;
  std::string host;
  std::string base;
  std::optional<int> repeats;
  bool no_suite = false;
};

ExitCode install(const Arguments& arguments, const Common& common) {
  Strings flags;
  if (!arguments.base.empty()) flags.push_back("--base=" + arguments.base);
  if (arguments.repeats) flags.push_back("--repeats=" + std::to_string(*arguments.repeats));
  if (arguments.no_suite) flags.emplace_back("--no-suite");
  if (common.sandbox == "off") flags.emplace_back("--sandbox=off");
  if (common.no_cache) flags.emplace_back("--no-cache");
  const hook::Installation done = hook::install_hook(arguments.host, flags, common.config);
  render::Page page;
  page.line({done.changed ? "Added to " : "Already in ",
             done.file.string(),
             ": ",
             {done.command, render::Tone::strong}});
  page.line({done.advice});
  print(common, page, render::installation_json(done));
  return holds;
}

ExitCode uninstall(const Arguments& arguments, const Common& common) {
  const hook::Installation done = hook::remove_hook(arguments.host);
  render::Page page;
  page.line({done.changed ? "Removed from " : "It is not in ", done.file.string()});
  print(common, page, render::installation_json(done));
  return holds;
}

ExitCode run_hook(const Arguments& arguments, const Common& common) {
  hook::HookOptions options{.config = common.config,
                            .base = arguments.base,
                            .suite = !arguments.no_suite,
                            .lists_findings = common.format == "json",
                            .options = judge_options(common)};
  options.repeats = arguments.repeats.value_or(options.repeats);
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
  try {
    print(hook::answer_agent({std::istreambuf_iterator<char>(std::cin), {}}, options));
  } catch (const Error& error) {
    print(hook::warning_for_agent(
        trim("nothing was checked: " + (error.what() + ("\n" + error.remedy())))));
  }
  return holds;
}

Action declare(Flags& flags) {
  const auto arguments = std::make_shared<Arguments>();
  flags.choice("action", arguments->action, {"install", "uninstall", "run"},
               "Add the hook, remove it, or act as it");
  flags.choice("host", arguments->host, {"claude", "codex", "git"}, "Whose hook it is");
  flags.text("--base", arguments->base, "REV", "The branch that the work will land on");
  flags.count("--repeats", arguments->repeats, 1, "How often to send an agent back; by default 3");
  flags.toggle("--no-suite", arguments->no_suite, "Run only the handoffs' tests");
  return [arguments](const Common& common) {
    if (arguments->action.empty())
      throw UsageError("say `install`, `uninstall` or `run`",
                       "For example: handoff hook install claude");
    if (arguments->action == "run") return run_hook(*arguments, common);
    if (arguments->host.empty())
      throw UsageError("say whose hook it is", "For example: handoff hook install claude");
    return (arguments->action == "install" ? install : uninstall)(*arguments, common);
  };
}

}  // namespace

Command hook_command() {
  return {"hook", "Send an agent back when it tries to stop with something broken",
          "handoff hook install claude", declare};
}

}  // namespace handoff::cli
