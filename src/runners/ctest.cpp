#include <algorithm>
#include <map>

#include "core/paths.hpp"
#include "runners/cmake_build.hpp"
#include "runners/junit_report.hpp"
#include "runners/runner.hpp"
#include "runners/watchdog.hpp"
#include "sys/json.hpp"
#include "sys/programs.hpp"

namespace handoff::runners {
namespace {

constexpr auto install_hint = "sudo apt-get install cmake ninja-build g++";
/// GoogleTest's names are Suite.Test, and Prefix/Suite.Test/0 with parameters.
constexpr auto name_separators = "./";
constexpr std::string_view filter_flag = "--gtest_filter=";

/// One test as CTest knows it: a command, which may hold many GoogleTest cases.
struct Entry {
  std::string name;
  std::string declared_in;
  Strings command;  ///< empty if its program does not exist
  bool will_fail = false;
};

std::string declaring_file(const RunContext& context, const Json& listing, const Json& test) {
  const Json& graph = member(listing, "backtraceGraph");
  std::string file = "CMakeLists.txt";
  for (Json at = member(test, "backtrace"); at.is_number_unsigned();) {
    const Json& node = graph.at("nodes").at(at.get<std::size_t>());
    const std::string each =
        context.relative(graph.at("files").at(node.at("file").get<std::size_t>()));
    if (file_name_of(each) == "CMakeLists.txt" && context.has_path(each)) return each;
    at = member(node, "parent");
  }
  return file;
}

class CTestRun {
 public:
  CTestRun(RunContext& context, Selection selection)
      : context_(&context), selection_(std::move(selection)), build_(build_with_cmake(context)) {}

  TestReport run() {
    report_failed_targets();
    for (const auto& entry : list_entries()) {
      const auto& cases = gtest_cases(entry);
      if (cases.empty()) {
        run_plain(entry);
      } else {
        run_gtest(entry, cases);
      }
    }
    return std::move(report_);
  }

 private:
  /// Our ids, by GoogleTest's names.
  using Cases = std::map<std::string, std::string>;

  void report_failed_targets() {
    for (const auto& target : build_.targets) {
      for (const auto& source : target.built ? Strings{} : target.sources) {
        if (context_->has_path(source))
          report_.add_fault({source, Outcome::unloadable, build_.errors});
      }
    }
    if (!build_.errors.empty() && report_.faults().empty()) {
      report_.add_fault({"CMakeLists.txt::build", Outcome::unloadable, build_.errors});
    }
  }

  [[nodiscard]] Launch ctest(const Strings& args) const {
    Launch launch{.script = context_->settings.command,
                  .args = {"--test-dir", build_.folder.inside}};
    append(launch.args, args);
    return launch;
  }

  std::vector<Entry> list_entries() {
    Launch list = ctest({"--show-only=json-v1"});
    list.runs_tests = false;
    const sys::Exit exit = context_->run(list);
    const Json listing =
        parse_object(exit.out.substr(std::min(exit.out.find('{'), exit.out.size())));
    if (listing.is_null())
      context_->unavailable(exit, std::string("Install CMake 3.21 or later: ") + install_hint);
    std::vector<Entry> entries;
    for (const auto& test : member(listing, "tests")) {
      Entry entry{text_of(test, "name"), declaring_file(*context_, listing, test)};
      for (const auto& word : member(test, "command")) entry.command.push_back(word);
      for (const auto& property : member(test, "properties")) {
        if (text_of(property, "name") == "WILL_FAIL") entry.will_fail = true;
      }
      entries.push_back(std::move(entry));
    }
    return entries;
  }

  /// Empty unless the entry runs a GoogleTest binary.
  Cases gtest_cases(const Entry& entry) {
    if (entry.command.empty() || entry.will_fail) return {};
    const std::string& program = entry.command.front();
    if (!listed_.contains(program)) listed_[program] = list_cases(program, {});
    const Strings arguments(entry.command.begin() + 1, entry.command.end());
    const auto filter = std::ranges::find_if(
        arguments, [](const auto& word) { return word.starts_with(filter_flag); });
    if (filter == arguments.end() || listed_[program].empty()) return listed_[program];
    const auto exact = listed_[program].find(filter->substr(filter_flag.size()));
    return exact != listed_[program].end() ? Cases{*exact} : list_cases(program, {*filter});
  }

  Cases list_cases(const std::string& program, const Strings& filter) {
    sys::remove_tree(context_->io.host / "cases.xml");
    Launch list{.script = R"(grep -qaE 'gtest_list_tests|_ZN7testing8UnitTest' "$1" &&)",
                .args = {program, "--gtest_list_tests",
                         "--gtest_output=xml:" + (context_->io.inside / "cases.xml").string()},
                .runs_tests = false};
    append(list.args, filter);
    context_->run(list);
    Cases cases;
    for (const auto& test : read_report("cases.xml")) {
      const std::string name = test.suite + "." + test.name;
      cases[name] =
          context_->relative((build_.folder.inside / test.file).lexically_normal()) + "::" + name;
    }
    return cases;
  }

  [[nodiscard]] std::vector<JUnitCase> read_report(const std::string& name) const {
    return parse_junit(sys::read_untrusted(context_->io.host / name).value_or("")).cases;
  }

  /// Through CTest, so that the entry's folder, variables and fixtures apply.
  Launch entry_launch(const Entry& entry) {
    for (const char* name : {"ctest.xml", "gtest.xml"}) sys::remove_tree(context_->io.host / name);
    return ctest({"--tests-regex", "^" + replace_all(regex_quote(entry.name), "\\{", "{") + "$",
                  "--parallel", "1", "--output-junit", context_->io.inside / "ctest.xml"});
  }

  /// What CTest itself made of the entry.
  [[nodiscard]] TestResult entry_result(const Entry& entry, const sys::Exit& exit) const {
    if (exit.ending != sys::Ending::exited)
      return {"", Outcome::timed_out, timeout_message(context_->settings.timeout)};
    const auto cases = read_report("ctest.xml");
    const auto own = std::ranges::find(cases, entry.name, &JUnitCase::name);
    if (own == cases.end()) return {"", Outcome::missing, last_words(exit)};
    if (own->outcome == Outcome::passed) return {"", Outcome::passed};
    if (contains(exit.out, "***Timeout"))
      return {"", Outcome::timed_out, timeout_message(context_->settings.timeout)};
    // CTest reports a test that it could not start as skipped, but then exits with an error.
    return {"", exit.ok() ? own->outcome : Outcome::failed, last_words(exit)};
  }

  void run_plain(const Entry& entry) {
    const std::string id = entry.declared_in + "::" + entry.name;
    if (!selection_.includes(id, name_separators)) return;
    if (entry.command.empty() && !build_.errors.empty()) {
      if (!entry.name.ends_with("_NOT_BUILT"))
        report_.add({id, Outcome::unloadable, build_.errors});
      return;
    }
    Launch launch = entry_launch(entry);
    append(launch.args, Strings{"--output-on-failure", "--timeout",
                                std::to_string(context_->settings.timeout.count())});
    const TestResult result = entry_result(entry, context_->run(launch));
    report_.add({id, result.outcome, result.message});
  }

  void run_gtest(const Entry& entry, Cases pending) {
    const Cases all = pending;
    std::erase_if(pending, [&](const auto& test) {
      return !selection_.includes(test.second, name_separators);
    });
    // A filter among the entry's arguments beats ours, so such an entry can only run whole.
    const bool has_filter = std::ranges::any_of(
        entry.command, [](const auto& word) { return word.starts_with(filter_flag); });
    while (!pending.empty()) {
      Strings names;
      for (const auto& [name, id] : pending) names.push_back(name);
      Launch launch = entry_launch(entry);
      launch.args.emplace_back("--verbose");
      launch.env = {{"GTEST_OUTPUT", "xml:" + (context_->io.inside / "gtest.xml").string()},
                    {"GTEST_COLOR", "no"},
                    {"GTEST_FILTER", pending.size() == all.size() ? "*" : join(names, ":")},
                    {"GTEST_BRIEF", "0"}};
      Watchdog watchdog(context_->settings.timeout);
      launch.on_line = [&](std::string_view line) { follow(line, watchdog); };
      launch.should_stop = [&] { return watchdog.expired(); };
      const sys::Exit exit = context_->run(launch);
      TestResult whole = entry_result(entry, exit);
      if (take_gtest_report(whole, pending)) return;

      // There is no report, so the binary did not reach its end, whatever its exit code was.
      if (whole.passed())
        whole = {"", Outcome::failed, "The test process exited with 0 before there was a result."};
      const Strings running = watchdog.running();
      const bool one_culprit = running.size() == 1 && pending.contains(running.front()) &&
                               !has_filter && exit.ending != sys::Ending::timed_out;
      for (const auto& name : one_culprit ? running : names) {
        report_.add({pending.extract(name).mapped(), whole.outcome, whole.message});
      }
    }
  }

  /// The console only tells who is running. Results come from the XML report.
  static void follow(std::string_view line, Watchdog& watchdog) {
    constexpr std::string_view started = "[ RUN      ] ";
    const std::size_t at = line.find(started);
    if (at == std::string_view::npos && !contains(line, "[       OK ] ") &&
        !contains(line, "[  FAILED  ] ") && !contains(line, "[  SKIPPED ] ")) {
      return;
    }
    for (const auto& name : watchdog.running()) watchdog.stop(name);
    if (at != std::string_view::npos) watchdog.start(trim(line.substr(at + started.size())));
  }

  bool take_gtest_report(const TestResult& whole, const Cases& pending) {
    const auto cases = read_report("gtest.xml");
    const bool explained = std::ranges::any_of(cases, &JUnitCase::failed);
    for (const auto& test : cases) {
      const auto selected = pending.find(test.suite + "." + test.name);
      if (selected == pending.end()) continue;
      // A sanitizer, or a failed tear-down, fails the process after its tests have passed.
      const bool overruled = whole.breaks_suite() && !explained;
      report_.add({selected->second, overruled ? whole.outcome : test.outcome,
                   overruled ? whole.message : test.message});
    }
    return !cases.empty();
  }

  RunContext* context_;
  Selection selection_;
  CMakeBuild build_;
  TestReport report_{name_separators};
  std::map<std::string, Cases> listed_;
};

}  // namespace

Runner ctest_runner() {
  return {.name = "ctest",
          .language = Language::cpp,

          .install_hint = install_hint,
          .test_files = {"**/*_test.c*", "**/*_tests.c*", "**/*_unittest.c*", "**/test_*.c*",
                         "**/*-test.c*"},
          .settings_files = {"**/CTestCustom.cmake*", "**/CTestConfig.cmake"},
          .build_files = {"**/CMakeLists.txt", "**/*.cmake"},
          .compiles = true,
          .detect =
              [](const TreeFiles& project) {
                return project.has_file("CMakeLists.txt") &&
                       contains(lower_case(project.read("CMakeLists.txt")), "test");
              },
          .default_command = [](const TreeFiles&) -> std::string { return "ctest"; },
          .run = [](RunContext& context,
                    const Selection& selection) { return CTestRun(context, selection).run(); },
          .toolchain =
              [](const TestSettings&, const sys::Environment& env) {
                return Toolchain{sys::installation_of("cmake", env)};
              }};
}

}  // namespace handoff::runners
