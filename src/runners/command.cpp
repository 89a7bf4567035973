#include <algorithm>
#include <set>

#include "core/paths.hpp"
#include "runners/diagnostics.hpp"
#include "runners/failed_parts.hpp"
#include "runners/runner.hpp"
#include "sys/programs.hpp"

/// A command that gives no result for each test: `make test`, a script, a type checker.
namespace handoff::runners {
namespace {

constexpr auto only_id = ".::command";

/// `alembic heads` prints "REVISION (BRANCH) (head)" for each, and succeeds however many there are.
bool has_rival_heads(const std::string& command, const std::string& output) {
  if (!contains(command, "alembic") || !command.ends_with(" heads")) return false;
  std::set<std::string> branches;
  return std::ranges::any_of(split(output, '\n'), [&](const std::string& line) {
    return contains(line, " (head)") && !branches.insert(line.substr(line.find(' '))).second;
  });
}

bool lacks_its_program(const std::string& command, const sys::Exit& exit) {
  const Strings words = shell_words(command);
  const auto flag = std::ranges::find(words, "-m");
  return exit.could_not_start() || contains(exit.err, "] Error 127\n") ||
         contains(exit.err, "error: no such command: ") ||
         contains(exit.err, "is not installed for the toolchain") ||
         (words.end() - flag > 1 && contains(exit.err, ": No module named " + flag[1] + "\n"));
}

/// A compiler's first error tells most, and a test command's last lines do.
std::string both_ends(const std::string& output) {
  constexpr std::size_t each = 1800;
  return output.size() <= 2 * each ? output : head(output, each) + "\n" + tail(output, each);
}

TestReport run_command(RunContext& context, const Selection& /*selection*/) {
  const std::string& command = context.settings.command;
  Launch launch{.script = command,
                .env = {{"CI", "true"},
                        {"RUFF_OUTPUT_FORMAT", "concise"},
                        {"GOCACHE", context.build.inside / go_cache}},
                .runs_tests = false};
  // A script may look for what cargo has built in the usual place.
  if (contains(command, "cargo clippy")) launch.env["CARGO_TARGET_DIR"] = context.build.inside;
  if (context.sandbox.has_private_network())
    launch.env.insert({{"GOPROXY", "off"}, {"CARGO_NET_OFFLINE", "true"}});
  const sys::Exit exit = context.run(launch);
  const auto with_short_paths = [&](const std::string& text) {
    return replace_all(text, context.tree.inside.string() + "/", "");
  };
  if (!exit.ok() && lacks_its_program(command, exit))
    throw RunnerUnavailable(
        "`" + command + "` did not start: " + with_short_paths(last_words(exit)),
        "Install what it needs, or correct the command.");
  ++context.test_runs;

  TestReport report;
  if (exit.ending != sys::Ending::exited) {
    report.add({only_id, Outcome::timed_out, timeout_message(context.settings.process_timeout)});
  } else if (has_rival_heads(command, exit.out)) {
    report.add({only_id, Outcome::failed,
                "The migrations have several heads. Rebase one, or run `alembic merge heads`.\n" +
                    exit.out,
                name_parts(Strings(split(exit.out, '\n').size(), "a head"))});
  } else if (exit.ok()) {
    report.add({only_id, Outcome::passed});
  } else {
    const std::string output = with_short_paths(printable(exit.out + "\n" + exit.err));
    const Strings found = diagnostics_in(output, contains(command, "warnings"));
    report.add({only_id, Outcome::failed,
                "`" + command + "` exited with " + std::to_string(exit.code) + ".\n" +
                    both_ends(trim(output)),
                name_parts(found.empty() ? lines_without_numbers(output) : found)});
  }
  return report;
}

}  // namespace

Runner command_runner() {
  return {.name = "command",
          .run = run_command,
          .installer = [](const sys::Environment&) -> std::string {
            return "install the program that the command names";
          },
          .toolchain =
              [](const TestSettings& settings, const sys::Environment& env) {
                return Toolchain{sys::installation_of(program_of(settings.command), env)};
              }};
}

}  // namespace handoff::runners
