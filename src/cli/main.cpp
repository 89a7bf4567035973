#include <unistd.h>

#include <csignal>
#include <string_view>

#include "cli/commands.hpp"
#include "core/secrets.hpp"
#include "sys/error.hpp"
#include "sys/platform.hpp"
#include "sys/relay.hpp"
#include "sys/signals.hpp"

namespace handoff::cli {
namespace {

/// It must not need the parser, which may be what failed.
bool is_hook_run(Strings words) {
  while (words.size() > 2 && words.front() == "-C") words.erase(words.begin(), words.begin() + 2);
  return !words.empty() && words.front() == "hook" && has(words, "run") && !has(words, "install") &&
         !has(words, "uninstall") && !has(words, "remove");
}

std::vector<CommandGroup> command_groups() {
  return {{"To get started", {demo_command(), doctor_command()}},
          {"To test and land agents' work",
           {check_command(), collide_command(), land_command(), hook_command(), chain_command()}},
          {"To look after a repository", {init_command(), audit_command(), cache_command()}},
          {"To benchmark agents",
           {benchmark_command(), run_command(), campaign_command(), report_command(),
            task_command(), import_command()}}};
}

int run(int argc, char** argv) {
  try {
    if (argc > 3 && std::string_view(argv[1]) == "relay")
      _exit(sys::run_relay(argv[2], {argv + 3, argv + argc}));
    sys::remember_own_program(argv[0]);
    sys::fill_standard_descriptors();
    sys::catch_signals();
    known_secrets().learn(sys::inherited_environment());
    return dispatch(command_groups(), argc, argv);
  } catch (const UsageError& error) {
    complain("error", error.what(), error.remedy());
    return bad_usage;
  } catch (const EnvironmentError& error) {
    complain("error", error.what(), error.remedy());
  } catch (const std::exception& error) {
    complain("error", error.what());
  }
  return no_verdict;
}

}  // namespace
}  // namespace handoff::cli

int main(int argc, char** argv) {
  int code = handoff::cli::run(argc, argv);
  // To an agent, exit 2 means that it must go on working. Our own errors must not say that.
  if (code > handoff::cli::does_not_hold && handoff::cli::is_hook_run({argv + 1, argv + argc}))
    code = 0;
  // Now that all is cleaned up, end by the signal, so that a shell's loop ends too.
  if (const int signal = handoff::sys::caught_signal(); signal != 0) (void)std::raise(signal);
  return code;
}
