#include "runners/ctest_group.hpp"

#include <algorithm>
#include <set>

#include "core/paths.hpp"
#include "runners/batches.hpp"
#include "runners/ctest_console.hpp"
#include "runners/exit_status.hpp"
#include "runners/failed_parts.hpp"
#include "runners/junit_report.hpp"

namespace handoff::runners {
namespace {

/// CTest also reports as skipped what it could not start, or whose fixture failed.
bool fails_ctest(const JUnitCase& entry) {
  return entry.failed() || (entry.outcome == Outcome::skipped && !entry.message.empty() &&
                            !entry.message.starts_with("SKIP_"));
}

/// GoogleTest's results for one program.
struct ProgramReport {
  std::map<std::string, JUnitCase> cases;
  std::vector<JUnitCase>
      outside;  ///< failures of a suite's or an environment's set-up or tear-down
};

class GroupRun {
 public:
  GroupRun(RunContext& context, Launch ctest, std::vector<CTestJob> jobs, TestReport& report)
      : context_(&context), ctest_(std::move(ctest)), jobs_(std::move(jobs)), report_(&report) {}

  void run() {
    while (const std::size_t pending = count_pending()) {
      const std::size_t culprits = culprits_.size();
      run_once();
      const bool got_further = count_pending() < pending || culprits_.size() > culprits;
      if (got_further && exit_.ending != sys::Ending::timed_out) continue;
      for (auto& job : jobs_) settle_all(job, without_result());
    }
  }

 private:
  [[nodiscard]] std::size_t count_pending() const {
    std::size_t count = 0;
    for (const auto& job : jobs_) count += job.pending.size();
    return count;
  }

  /// For the entries with pending cases, and all that they need.
  [[nodiscard]] Strings patterns() const {
    std::map<std::string, const Strings*> needs;
    Strings open;
    for (const auto& job : jobs_) {
      needs[job.entry.name] = &job.entry.needs;
      if (!job.pending.empty()) open.push_back(job.entry.name);
    }
    Strings found;
    while (!open.empty()) {
      const auto taken = needs.extract(open.back());
      open.pop_back();
      if (taken.empty()) continue;
      found.push_back("^" + replace_all(regex_quote(taken.key()), "\\{", "{") + "$");
      append(open, *taken.mapped());
    }
    return found;
  }

  /// It reaches every entry that runs, so only a lone one can be narrowed to its pending cases.
  [[nodiscard]] std::string gtest_filter() const {
    Strings names;
    for (const auto& [name, id] : jobs_.front().pending) names.push_back(name);
    if (jobs_.size() == 1 && names.size() < jobs_.front().cases && fits_one_argument(names))
      return join(names, ":");
    std::string filter = sys::variable("GTEST_FILTER", context_->sandbox.env);
    if (filter.empty()) filter = "*";
    for (const auto& name : culprits_) filter += (contains(filter, "-") ? ":" : "-") + name;
    return filter;
  }

  [[nodiscard]] Launch launch() const {
    Launch made = ctest_;
    append(made.args, Strings{"--verbose", "--parallel", "1", "--output-junit",
                              context_->io.inside / "ctest.xml"});
    if (const Strings names = patterns(); fits_one_argument(names))
      append(made.args, Strings{"--tests-regex", join(names, "|")});
    // GoogleTest's cases are timed one by one. Other entries are left to CTest's clock.
    if (std::ranges::any_of(jobs_, [](const auto& job) { return job.pending.contains(""); })) {
      const auto most = static_cast<double>(std::ranges::max(jobs_, {}, &CTestJob::cases).cases);
      append(made.args,
             Strings{"--timeout", std::to_string(context_->settings.timeout.count() * most)});
    }
    made.env = {{"GTEST_OUTPUT", "xml:" + (context_->io.inside / "gtest/").string()},
                {"GTEST_COLOR", "no"},
                {"GTEST_FILTER", gtest_filter()},
                {"GTEST_BRIEF", "0"}};
    return made;
  }

  void run_once() {
    sys::remove_tree(context_->io.host / "ctest.xml");
    sys::recreate_folder(context_->io.host / "gtest");
    CTestConsole console(context_->settings.timeout);
    Launch tests = launch();
    tests.on_line = [&](std::string_view line) { console.read(line); };
    tests.should_stop = [&] { return console.stalled(); };
    exit_ = context_->run(tests);

    entries_.clear();
    programs_.clear();
    bool any_failed = false;
    for (auto& entry : cases_in(context_->io.host / "ctest.xml")) {
      any_failed = any_failed || fails_ctest(entry);
      entries_[entry.name] = std::move(entry);
    }
    if (const auto fault = unexplained_exit(".", exit_, any_failed || entries_.empty()))
      report_->add_fault(*fault);
    for (auto& job : jobs_) {
      // CTest writes its report last, so if it was stopped, the other entries run again.
      const bool was_cut_off =
          exit_.ending != sys::Ending::exited && job.entry.name != console.last_entry();
      if (!job.pending.empty() && !was_cut_off) take_results(job, console);
    }
  }

  static std::vector<JUnitCase> cases_in(const Path& file) {
    return parse_junit(sys::read_untrusted(file).value_or("")).cases;
  }

  [[nodiscard]] TestResult without_result() const {
    if (exit_.ending == sys::Ending::exited) return {"", Outcome::missing, last_words(exit_)};
    return {"", Outcome::timed_out, timeout_message(context_->settings.timeout)};
  }

  /// What CTest itself made of the entry.
  [[nodiscard]] TestResult entry_result(const std::string& name,
                                        const CTestConsole& console) const {
    if (console.timed_out(name))
      return {"", Outcome::timed_out, timeout_message(context_->settings.timeout)};
    if (!entries_.contains(name)) return without_result();
    const JUnitCase& own = entries_.at(name);
    return {"", fails_ctest(own) ? Outcome::failed : own.outcome,
            trim(own.message + "\n" + tail(own.output, 3000))};
  }

  /// Each run of a program writes NAME.xml, or if that is taken, NAME_1.xml and so on.
  const ProgramReport& report_of(const std::string& program) {
    const auto [place, is_new] = programs_.try_emplace(program);
    for (int run = 0; is_new; ++run) {
      const Path file = context_->io.host / "gtest" /
                        (program + (run == 0 ? "" : "_" + std::to_string(run)) + ".xml");
      if (!sys::path_exists(file)) break;
      for (const auto& test : cases_in(file)) {
        JUnitCase& known = place->second.cases[test.suite + "." + test.name];
        if (test.outcome >= known.outcome) known = test;
        if (test.name.empty() && test.failed()) place->second.outside.push_back(test);
      }
    }
    return place->second;
  }

  void take_results(CTestJob& job, const CTestConsole& console) {
    TestResult whole = entry_result(job.entry.name, console);
    if (job.pending.contains("")) return settle_all(job, whole);
    for (const auto& suite : console.failed_suites(job.entry.name))
      fail_outside(job, suite, "Its SetUpTestSuite or TearDownTestSuite failed.\n" + whole.message);
    const std::string culprit = console.unfinished_in(job.entry.name);
    if (culprit.empty() && take_gtest_report(job, whole)) return;

    // There is no report, so the binary did not reach its end, whatever its exit code was.
    if (whole.passed())
      whole = {"", Outcome::failed, "The test process exited with 0 before there was a result."};
    // A filter among the entry's arguments beats ours, so such an entry can only run whole.
    const bool has_filter = std::ranges::any_of(
        job.entry.command, [](const auto& word) { return word.starts_with(gtest_filter_flag); });
    const bool is_new = !culprit.empty() && culprits_.insert(culprit).second;
    if (!is_new || has_filter || exit_.ending == sys::Ending::timed_out)
      return settle_all(job, whole);
    if (const auto lost = job.pending.extract(culprit))
      report_->add({lost.mapped(), whole.outcome, whole.message});
  }

  bool take_gtest_report(CTestJob& job, const TestResult& whole) {
    const ProgramReport& found = report_of(file_name_of(job.entry.command.front()));
    const auto is_reported = [&](const auto& test) { return found.cases.contains(test.first); };
    if (std::ranges::none_of(job.pending, is_reported)) return false;

    for (const auto& each : found.outside)
      fail_outside(job, each.suite == "NonTestSuiteFailure" ? "environment" : each.suite,
                   each.message);
    const bool explained =
        whole.breaks_suite() &&
        (!found.outside.empty() || std::ranges::any_of(found.cases, [&](const auto& test) {
          return test.second.failed() && (jobs_.size() == 1 || job.pending.contains(test.first));
        }));
    if (explained && contains(whole.message, "SUMMARY: ") && contains(whole.message, " leaked in "))
      fail_outside(job, "leak check", whole.message);
    for (const auto& [name, id] : std::exchange(job.pending, {})) {
      const auto test = found.cases.find(name);
      if (test == found.cases.end()) continue;
      // A sanitizer fails the process after its tests have passed.
      if (whole.breaks_suite() && !explained) {
        report_->add({id, whole.outcome, whole.message});
      } else {
        report_->add({id, test->second.outcome, test->second.message,
                      name_parts(Strings(test->second.failures))});
      }
    }
    return true;
  }

  void fail_outside(const CTestJob& job, const std::string& cause, const std::string& message) {
    const std::string program = file_name_of(job.entry.command.front());
    report_->add_fault(
        {outside_tests(job.entry.declared_in, cause + " of " + program), Outcome::failed, message});
  }

  void settle_all(CTestJob& job, const TestResult& result) {
    for (const auto& [name, id] : std::exchange(job.pending, {}))
      report_->add({id, result.outcome, result.message});
  }

  RunContext* context_;
  Launch ctest_;
  std::vector<CTestJob> jobs_;
  TestReport* report_;
  std::set<std::string> culprits_;  ///< cases that crashed or hung

  // Of the last process:
  sys::Exit exit_;
  std::map<std::string, JUnitCase> entries_;
  std::map<std::string, ProgramReport> programs_;
};

}  // namespace

void run_ctest_group(RunContext& context, const Launch& ctest, std::vector<CTestJob> jobs,
                     TestReport& report) {
  GroupRun(context, ctest, std::move(jobs), report).run();
}

}  // namespace handoff::runners
