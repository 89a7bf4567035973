#include <algorithm>

#include "runners/batches.hpp"
#include "runners/bun_console.hpp"
#include "runners/command_options.hpp"
#include "runners/event_stream.hpp"
#include "runners/javascript.hpp"
#include "runners/junit.hpp"
#include "sys/programs.hpp"

namespace handoff::runners {
namespace {

/// The outermost suite is the file, and each one in it is a `describe` block.
void translate_bun_case(JUnitCase& test) {
  Strings names = test.suites;
  if (!test.file.empty() && !names.empty()) names.front() = test.file;
  if (names.empty()) names.push_back(test.group);
  if (test.message == "test timed out") test.outcome = Outcome::timed_out;
  // Under these names Bun lists a hook, and an error outside any test, as in loading the file.
  if (test.failed() && (test.name == "(unnamed)" || test.name == "(unhandled error)")) {
    test.group = join(names, "::");
    test.name.clear();
    return;
  }
  names.push_back(test.name);
  test.group = names.front();
  test.name = join(std::span(names).subspan(1), "::");
}

/// A pattern that takes at least the selected tests, or "" if only running them all would.
std::string bun_pattern(const Selection& selection) {
  Strings patterns;
  for (const auto& selector : selection.selectors) {
    if (name_of(selector).empty()) return "";
    // The number of a repeated name is ours.
    patterns.push_back(without_case(selector) == selector ? name_pattern(selector) + R"(( |\[|$))"
                                                          : name_pattern(without_case(selector)));
  }
  if (patterns.empty() || !fits_one_argument(patterns)) return "";
  return "^ ?(" + join(distinct(patterns), "|") + ")";
}

void read_bun_exit(const RunContext& context, const JUnitEnding& ending, TestReport& report) {
  const std::string& console = ending.exit.err;
  complete_from_console(context, console, report);
  const bool found_none =
      std::ranges::any_of(Strings{"did not match any test files", "0 test files matching",
                                  "No tests found", "matched 0 tests"},
                          [&](const auto& sign) { return contains(console, sign); });
  // With no test to list, it writes no report.
  if (report.tests().empty() && (found_none || contains(console, "\nRan "))) return;
  read_plain_exit(ending, report);
}

TestReport run_bun(RunContext& context, const Selection& selection) {
  if (!selection.everything() && outermost_locations(context, selection).empty()) return {};
  const auto launch = [&](const Selection& selected) {
    Launch made = javascript_launch(context);
    made.script = without_options(made.script, {"--watch", "--hot", "--bail"});
    sys::remove_tree(context.io.host / "report.xml");
    made.args = {"--reporter=junit",
                 "--reporter-outfile=" + (context.io.inside / "report.xml").string()};
    const std::string pattern = bun_pattern(selected);
    if (!pattern.empty() && !has_option(made.script, {"-t", "--test-name-pattern"}))
      made.args.push_back("--test-name-pattern=" + pattern);
    // Without "./" these only filter the files that Bun finds by itself.
    add_file_filters(made, context, selected, [](const std::string& location) { return location; });
    return made;
  };
  return run_junit_command(context, selection,
                           {.launch = launch,
                            .can_select = true,
                            .read_exit = std::bind_front(read_bun_exit, std::cref(context)),
                            .translate = translate_bun_case});
}

/// Its lock file is no sign: many projects only install with Bun.
bool detect_bun(const TreeFiles& project) {
  const std::string manifest = project.read("package.json");
  return (contains(manifest, "bun test") || contains(project.read("bunfig.toml"), "[test]")) &&
         !uses_jest_or_vitest(project) && !uses_package(project, "mocha");
}

}  // namespace

Runner bun_runner() {
  return for_javascript(
      {.name = "bun",
       .probe = "bun --version",
       .test_files = {"**/*_test.*js", "**/*_test.*ts", "**/*_spec.*js", "**/*_spec.*ts"},
       .settings_files = {"bunfig.toml"},
       .detect = detect_bun,
       .default_command = [](const TreeFiles&) -> std::string { return "bun test"; },
       .run = run_bun,
       .arguments_for = file_and_name,
       .installer = [](const sys::Environment&) -> std::string { return "npm install -g bun"; },
       .toolchain =
           [](const TestSettings&, const sys::Environment& env) {
             return Toolchain{sys::installation_of("bun", env)};
           }});
}

}  // namespace handoff::runners
