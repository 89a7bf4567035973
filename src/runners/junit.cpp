#include "runners/junit.hpp"

#include <algorithm>
#include <map>

#include "core/paths.hpp"
#include "runners/batches.hpp"
#include "runners/exit_status.hpp"
#include "runners/namesakes.hpp"
#include "sys/programs.hpp"

namespace handoff::runners {
namespace {

constexpr std::uintmax_t largest_report = std::uintmax_t{256} << 20U;

/// The XML files that could be reports, and when each was written.
std::map<Path, fs::file_time_type> xml_files(const RunContext& context) {
  std::map<Path, fs::file_time_type> found;
  for (const Path& top : {context.tree.host, context.io.host}) {
    for (const auto& entry :
         fs::recursive_directory_iterator(top, fs::directory_options::skip_permission_denied)) {
      if (entry.is_symlink() || !entry.is_regular_file()) continue;
      const bool named =
          top == context.tree.host && !context.settings.reports.empty()
              ? any_covers(context.settings.reports, entry.path().lexically_relative(top).string())
              : entry.path().extension() == ".xml";
      if (named) found[entry.path()] = entry.last_write_time();
    }
  }
  return found;
}

/// JUnit 5 writes "name(int, String)[2]" for what is "name[2]" here.
void drop_parameter_types(JUnitCase& test) {
  std::string& name = test.name;
  const std::size_t open = name.find('(');
  const std::size_t close = name.find(")[");
  if (close != std::string::npos && open < close && name.find(' ') > open)
    name.erase(open, close + 1 - open);
  if (name.ends_with("()") && !contains(name, " ")) name.resize(name.size() - 2);
}

void take_cases(const JUnitReport& parsed, const JUnitCommand& command, const Selection& selection,
                Namesakes& ids, TestReport& report) {
  const auto translate = command.translate != nullptr ? command.translate : drop_parameter_types;
  for (const auto& listed : parsed.cases) {
    JUnitCase test = listed;
    translate(test);
    if (test.name.empty()) {  // a class that failed before its tests
      if (test.failed()) report.add_fault({test.group, Outcome::unloadable, test.message});
      continue;
    }
    const std::string id = ids.distinct_id(normalize_path(test.group) + "::" + test.name);
    // Some report what a filter leaves out as skipped, which would outweigh a pass in another run.
    if (test.outcome == Outcome::skipped && !selection.includes(id)) continue;
    if (parsed.problem.empty() || test.outcome != Outcome::passed)
      report.add({id, test.outcome, test.message});
  }
}

/// Runs the command once. `location` stands for all that it was asked to run.
TestReport run_once(RunContext& context, const JUnitCommand& command, const Selection& selection,
                    const std::string& location) {
  Launch launch = command.launch(selection);
  if (!name_of(location).empty()) launch.timeout = context.settings.timeout + command.start_up_time;
  const auto before = xml_files(context);
  const sys::Exit exit = context.run(launch);
  if (exit.could_not_start())
    context.unavailable(exit, "Install it, or correct `command` under [tests].");

  TestReport report;
  std::string problem = "The command wrote no JUnit report.";
  Strings flaws;
  Namesakes ids;
  for (const auto& [path, written] : xml_files(context)) {
    if (before.contains(path) && before.at(path) == written) continue;  // an old report
    const JUnitReport parsed = fs::file_size(path) > largest_report
                                   ? JUnitReport{.problem = "it is larger than 256 MiB"}
                                   : parse_junit(sys::read_untrusted(path).value_or(""));
    if (parsed.is_junit) problem.clear();
    if (!parsed.problem.empty())
      flaws.push_back("The report " + path.filename().string() +
                      " is not sound: " + parsed.problem + ".");
    take_cases(parsed, command, selection, ids, report);
  }
  if (!flaws.empty()) problem = join(flaws, "\n");

  if (exit.ending != sys::Ending::exited) {
    report.add_fault({location, Outcome::timed_out,
                      timeout_message(launch.timeout.value_or(context.settings.process_timeout))});
  } else if (command.read_exit && flaws.empty()) {
    command.read_exit({exit, location, problem.empty()}, report);
  } else if (!problem.empty()) {
    report.add_fault({location, Outcome::failed, problem + "\n" + last_words(exit)});
  } else if (!exit.ok() && !report.has_failure()) {
    report = {};
    report.add_fault({location, Outcome::failed,
                      "The report shows no failure, but the command exited with " +
                          std::to_string(exit.code) + ".\n" + last_words(exit)});
  }
  return report;
}

TestReport run_batch(RunContext& context, const Selection& selection, const JUnitCommand& command) {
  TestReport together = run_once(context, command, selection, ".");
  if (selection.everything()) return together;
  // An unknown command may run nothing else once one file cannot load, and still write a report.
  const auto is_lost = [&](const TestReport& report, const std::string& selector) {
    return !command.read_exit && report.has_failure() &&
           report.select(selector).front().outcome == Outcome::missing;
  };
  const auto lost = [&](const std::string& selector) { return is_lost(together, selector); };
  const bool crashed = together.has_fault_at(".");
  if (!crashed && std::ranges::none_of(selection.selectors, lost)) return together;

  TestReport apart = crashed ? TestReport() : together;
  for (const auto& selector : selection.selectors) {
    if (!crashed && !lost(selector)) continue;
    const TestReport alone = selection.selectors.size() == 1
                                 ? together
                                 : run_once(context, command, {{selector}}, selector);
    apart.merge(alone);
    if (is_lost(alone, selector))
      apart.add_fault({selector, Outcome::unloadable, alone.failing(Strings{"."}).front().message});
  }
  // What fails only together must not vanish.
  return apart.has_failure() ? apart : together;
}

TestReport run_junit(RunContext& context, const Selection& selection) {
  const auto launch = [&](const Selection& selected) {
    const std::string report = context.io.inside / "report.xml";
    const Strings tests = selected.everything() ? Strings{} : selected.selectors;
    sys::remove_tree(context.io.host / "report.xml");
    // Through variables, so that no selector is ever read as a placeholder or as shell syntax.
    std::string script = replace_all(context.settings.command, "{report}", R"("$HANDOFF_REPORT")");
    script = "set -- " + shell_join(tests) + "\n" + replace_all(script, "{tests}", R"("$@")");
    return Launch{.script = script, .env = {{"HANDOFF_REPORT", report}}};
  };
  return run_junit_command(
      context, selection,
      {.launch = launch, .can_select = contains(context.settings.command, "{tests}")});
}

}  // namespace

void read_plain_exit(const JUnitEnding& ending, TestReport& report) {
  if (!ending.wrote_report) {
    report.add_fault({ending.location, Outcome::failed,
                      "The command exited with " + std::to_string(ending.exit.code) +
                          " before it wrote a report.\n" + last_words(ending.exit)});
  } else if (const auto fault = unexplained_exit(".", ending.exit, report.has_failure())) {
    report.add_fault(*fault);
  }
}

TestReport run_junit_command(RunContext& context, const Selection& selection,
                             const JUnitCommand& command) {
  if (!command.can_select || selection.everything()) return run_batch(context, {}, command);
  TestReport report;
  for (const auto& batch : in_batches(selection.selectors))
    report.merge(run_batch(context, {batch}, command));
  return report;
}

Runner junit_runner() {
  return {.name = "junit",
          .location = Location::class_name,
          .run = run_junit,
          .installer = [](const sys::Environment&) -> std::string {
            return "install the program that `command` names";
          },
          .toolchain =
              [](const TestSettings& settings, const sys::Environment& env) {
                return Toolchain{sys::installation_of(program_of(settings.command), env)};
              }};
}

}  // namespace handoff::runners
