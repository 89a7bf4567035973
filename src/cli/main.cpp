#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <string_view>

#include "cli/commands.hpp"
#include "config/config.hpp"
#include "render/html.hpp"
#include "sys/error.hpp"
#include "sys/relay.hpp"
#include "sys/signals.hpp"

namespace handoff::cli {

Path config_file(const std::string& task, const Common& common) {
  return common.config.empty() && !task.empty() ? config::task_file(task) : Path(common.config);
}

judge::Options judge_options(const Common& common) {
  return {.sandbox = common.sandbox != "off",
          .cache = !common.no_cache,
          .jobs = static_cast<unsigned>(common.jobs.value_or(0))};
}

void print(const Common& common, const render::Page& page, const std::string& json) {
  if (common.format == "html") return print(render::result_html(common.command, json));
  print(common.format == "json" ? json : page.text(render::wants_colour(STDOUT_FILENO)));
}

void print(const std::string& text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  // A reader that has had enough, like `head`, does not change the verdict.
  if (!written && errno != EPIPE) sys::throw_errno("cannot write the result");
}

void complain(const std::string& level, const std::string& message, const std::string& remedy) {
  const std::string text = trim(message) + (remedy.empty() ? "" : "\n" + trim(remedy));
  (void)std::fputs(
      ("handoff: " + level + ": " + replace_all(printable(text), "\n", "\n  ") + "\n").c_str(),
      stderr);
}

namespace {

int run(int argc, char** argv) {
  try {
    if (argc > 3 && std::string_view(argv[1]) == "relay")
      _exit(sys::run_relay(argv[2], {argv + 3, argv + argc}));
    sys::catch_signals();
    return dispatch({init_command(), check_command(), collide_command(), audit_command(),
                     run_command(), chain_command(), campaign_command(), report_command(),
                     task_command(), import_command(), demo_command(), doctor_command()},
                    argc, argv);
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
  const int code = handoff::cli::run(argc, argv);
  // Now that all is cleaned up, end by the signal, so that a shell's loop ends too.
  if (const int signal = handoff::sys::caught_signal(); signal != 0) (void)std::raise(signal);
  return code;
}
