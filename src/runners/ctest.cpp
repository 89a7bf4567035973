#include <algorithm>
#include <map>

#include "runners/cmake_build.hpp"
#include "runners/ctest_group.hpp"
#include "runners/junit_report.hpp"
#include "runners/namesakes.hpp"
#include "runners/runner.hpp"
#include "sys/json.hpp"
#include "sys/programs.hpp"

namespace handoff::runners {
namespace {

constexpr auto ctest_install_hint = "sudo apt-get install cmake ninja-build g++";
/// GoogleTest's names are Suite.Test, and Prefix/Suite.Test/0 with parameters.
constexpr auto name_separators = "./";

class CTestRun {
 public:
  CTestRun(RunContext& context, Selection selection)
      : context_(&context), selection_(std::move(selection)), build_(build_with_cmake(context)) {}

  TestReport run() {
    report_failed_targets();
    for (const auto& group : list_entries()) {
      std::vector<CTestJob> jobs;
      jobs.reserve(group.size());
      for (const auto& entry : group) jobs.push_back(job_for(entry));
      run_ctest_group(*context_, ctest({}), std::move(jobs), report_);
    }
    return std::move(report_);
  }

 private:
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

  std::vector<std::vector<CTestEntry>> list_entries() {
    Launch list = ctest({"--show-only=json-v1"});
    list.runs_tests = false;
    const sys::Exit exit = context_->run(list);
    const Json listing =
        parse_object(exit.out.substr(std::min(exit.out.find('{'), exit.out.size())));
    if (listing.is_null())
      context_->unavailable(exit,
                            std::string("Install CMake 3.21 or later: ") + ctest_install_hint);
    return entry_groups(*context_, listing);
  }

  CTestJob job_for(const CTestEntry& entry) {
    CTestCases cases = gtest_cases(entry);
    if (cases.empty()) cases[""] = entry.declared_in + "::" + entry.name;
    for (auto& [name, id] : cases) id = namesakes_.distinct_id(id);
    const std::size_t count = cases.size();
    std::erase_if(cases, [&](const auto& test) {
      return !selection_.includes(test.second, name_separators);
    });
    if (entry.command.empty() && !build_.errors.empty()) {
      if (!cases.empty() && !entry.name.ends_with("_NOT_BUILT"))
        report_.add({cases.at(""), Outcome::unloadable, build_.errors});
      cases.clear();
    }
    return {entry, std::move(cases), count};
  }

  /// Empty unless the entry runs a GoogleTest binary, and leaves its report to us.
  CTestCases gtest_cases(const CTestEntry& entry) {
    const bool has_own_report = std::ranges::any_of(
        entry.command, [](const auto& word) { return word.starts_with("--gtest_output="); });
    if (entry.command.empty() || entry.will_fail || has_own_report) return {};
    const std::string& program = entry.command.front();
    if (!listed_.contains(program)) listed_[program] = list_cases(program, {});
    const Strings arguments(entry.command.begin() + 1, entry.command.end());
    const auto filter = std::ranges::find_if(
        arguments, [](const auto& word) { return word.starts_with(gtest_filter_flag); });
    if (filter == arguments.end() || listed_[program].empty()) return listed_[program];
    const auto exact = listed_[program].find(filter->substr(gtest_filter_flag.size()));
    return exact != listed_[program].end() ? CTestCases{*exact} : list_cases(program, {*filter});
  }

  CTestCases list_cases(const std::string& program, const Strings& filter) {
    sys::remove_tree(context_->io.host / "cases.xml");
    Launch list{.script = R"(grep -qaE 'gtest_list_tests|_ZN7testing8UnitTest' "$1" &&)",
                .args = {program, "--gtest_list_tests",
                         "--gtest_output=xml:" + (context_->io.inside / "cases.xml").string()},
                .runs_tests = false};
    append(list.args, filter);
    context_->run(list);
    const std::string xml = sys::read_untrusted(context_->io.host / "cases.xml").value_or("");
    CTestCases cases;
    for (const auto& test : parse_junit(xml).cases) {
      const std::string name = test.suite + "." + test.name;
      cases[name] =
          context_->relative((build_.folder.inside / test.file).lexically_normal()) + "::" + name;
    }
    return cases;
  }

  RunContext* context_;
  Selection selection_;
  CMakeBuild build_;
  TestReport report_{name_separators};
  std::map<std::string, CTestCases> listed_;
  Namesakes namesakes_;
};

}  // namespace

Runner ctest_runner() {
  return {.name = "ctest",
          .language = Language::cpp,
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
          .installer = [](const sys::Environment&) -> std::string { return ctest_install_hint; },
          .toolchain =
              [](const TestSettings&, const sys::Environment& env) {
                return Toolchain{sys::installation_of("cmake", env)};
              }};
}

}  // namespace handoff::runners
