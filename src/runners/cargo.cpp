#include <algorithm>
#include <map>

#include "runners/batches.hpp"
#include "runners/cargo_build.hpp"
#include "runners/exit_status.hpp"
#include "runners/runner.hpp"
#include "runners/watchdog.hpp"
#include "sys/hash.hpp"
#include "sys/json.hpp"

namespace handoff::runners {
namespace {

/// libtest ends its list with "2 tests, 0 benchmarks". Its imitations do not.
bool is_libtest_list(const std::string& list) {
  return std::ranges::any_of(split(list, '\n'), [](const std::string& line) {
    const Strings words = split(line, ' ');
    return words.size() == 4 && words[1].starts_with("test") && words[3].starts_with("benchmark");
  });
}

/// Runs the selected tests of one program.
class TargetRun {
 public:
  TargetRun(RunContext& context, CargoProgram program, TestReport& report)
      : context_(&context),
        target_(std::move(program.target)),
        start_(std::move(program.launch)),
        report_(&report) {}

  void run(const Selection& selection) {
    Launch list = launch({"--list"});
    list.runs_tests = false;
    const sys::Exit listed = context_->run(list);
    if (target_.is_doc && !listed.ok())
      return report_->add_fault(failed_build(target_, listed, ""));
    if (!is_libtest_list(listed.out) && !contains(listed.out, ": test\n"))
      return run_without_harness();
    for (const auto& line : split(listed.out, '\n')) {
      if (!line.ends_with(": test") && !line.ends_with(": benchmark")) continue;
      const std::string name = line.substr(0, line.rfind(':'));
      const std::string id = id_of(*context_, target_, name);
      ++listed_;
      if (selection.includes(id)) pending_[id] = name;
    }
    if (listed_ == 0) note_exit(listed);
    while (!pending_.empty()) run_pending();
  }

 private:
  [[nodiscard]] Launch launch(const Strings& harness_args) const {
    Launch made = start_;
    for (const auto& each : harness_args)
      made.args.push_back(target_.is_doc ? "--test-args=" + each : each);
    return made;
  }

  void note_exit(const sys::Exit& exit) {
    if (const auto fault = unexplained_exit(target_.source, exit, saw_failure_))
      report_->add_fault(*fault);
  }

  /// With `harness = false` the target is one test, and its exit code is all that there is.
  void run_without_harness() {
    if (target_.is_doc) return;
    Launch whole = launch({});
    whole.timeout = context_->settings.timeout;
    const sys::Exit exit = context_->run(whole);
    const Outcome failure =
        exit.ending == sys::Ending::exited ? Outcome::failed : Outcome::timed_out;
    report_->add({target_.source + "::main", exit.ok() ? Outcome::passed : failure,
                  exit.ok() ? "" : last_words(exit)});
  }

  [[nodiscard]] Launch pending_launch() const {
    Strings args{"-Zunstable-options", "--format=json", "--test-threads=1"};
    if (target_.is_doc) {
      // rustdoc splits its filters at spaces, so it can only skip by the item's name.
      for (const auto& name : hung_) args.push_back("--skip=" + split(name + " x x", ' ').at(2));
    } else if (pending_.size() < listed_) {
      Strings names;
      for (const auto& [id, name] : pending_) names.push_back(name);
      if (!has(start_.args, "--exact")) args.emplace_back("--exact");
      append(args, in_batches(names).front());
    }
    return launch(args);
  }

  void read_event(std::string_view line, Watchdog& watchdog) {
    const Json event = parse_object(line.substr(std::min(line.find(R"({ "type": )"), line.size())));
    if (text_of(event, "type") != "test") return;
    const std::string name = text_of(event, "name");
    const std::string kind = text_of(event, "event");
    if (kind == "started") watchdog.start(name);
    if (kind == "started" || kind == "timeout") return;
    watchdog.stop(name);
    const std::map<std::string, Outcome> outcomes{{"ok", Outcome::passed},
                                                  {"ignored", Outcome::skipped}};
    settle(name, outcomes.contains(kind) ? outcomes.at(kind) : Outcome::failed,
           text_of(event, "stdout") + text_of(event, "message"));
  }

  void settle(const std::string& name, Outcome outcome, const std::string& message) {
    const std::string id = id_of(*context_, target_, name);
    saw_failure_ = saw_failure_ || outcome >= Outcome::failed;
    if (pending_.erase(id) > 0) report_->add({id, outcome, message});
  }

  void run_pending() {
    const std::size_t before = pending_.size() - hung_.size();
    Watchdog watchdog(context_->settings.timeout);
    Launch tests = pending_launch();
    tests.on_line = [&](std::string_view line) { read_event(line, watchdog); };
    tests.should_stop = [&] { return watchdog.expired(); };
    sys::Exit exit = context_->run(tests);
    exit.out.clear();

    const bool hung = exit.ending != sys::Ending::exited;
    if (watchdog.running().empty()) note_exit(exit);
    for (const auto& name : watchdog.running()) {
      settle(name, hung ? Outcome::timed_out : Outcome::failed,
             hung ? timeout_message(context_->settings.timeout) : crash_message(exit));
      if (target_.is_doc && !has(hung_, name)) hung_.push_back(name);
    }
    saw_failure_ = false;
    if (pending_.size() - hung_.size() != before && exit.ending != sys::Ending::timed_out) return;
    for (const auto& [id, name] : std::exchange(pending_, {})) {
      report_->add({id, hung ? Outcome::timed_out : Outcome::missing,
                    "It was listed, but never ran.\n" + last_words(exit)});
    }
  }

  RunContext* context_;
  CargoTarget target_;
  Launch start_;
  TestReport* report_;
  std::size_t listed_ = 0;
  bool saw_failure_ = false;                    ///< in the process that runs now
  std::map<std::string, std::string> pending_;  ///< libtest's name, by our id
  Strings hung_;
};

TestReport run_cargo(RunContext& context, const Selection& selection) {
  TestReport report;
  std::vector<CargoProgram> programs = build_with_cargo(context, selection, report);
  const std::vector<KnownGroup> known =
      context.grouping ? context.grouping->known() : std::vector<KnownGroup>{};
  for (auto& program : programs) {
    const std::string start = shell_join(program.launch.args);
    TestGroup group{.name = program.target.source + (program.target.is_doc ? " doc" : ""),
                    .state = sys::short_hash(replace_all(start, context.top.string(), ""))};
    group.is_reused = is_reusable(known, group);
    program.launch.scope = group.name;
    TestReport& own = group.report.emplace();
    if (!group.is_reused) TargetRun(context, std::move(program), own).run(selection);
    report.merge(own);
    if (context.grouping) context.grouping->found.push_back(std::move(group));
  }
  if (context.grouping) context.grouping->runs_built_programs = true;
  return report;
}

Toolchain cargo_toolchain(const TestSettings& /*settings*/, const sys::Environment& env) {
  const Path sysroot =
      trim(sys::run({.argv = {"rustc", "--print", "sysroot"}, .folder = "/", .env = env}).out);
  if (sysroot.empty()) return {};
  const Path home =
      env.contains("CARGO_HOME") ? env.at("CARGO_HOME") : sys::variable("HOME") + "/.cargo";
  // Not all of Cargo's home: it also holds credentials.
  return {.folders = {sysroot, home / "registry", home / "git", home / "config.toml"},
          .env = {{"PATH", sysroot / "bin"}, {"CARGO_HOME", home}}};
}

}  // namespace

Runner cargo_runner() {
  return {.name = "cargo",
          .language = Language::rust,
          .has_tests_in_source = true,
          .probe = "cargo --version",
          .test_files = {"**/tests/**/*.rs"},
          .settings_files = {"**/.cargo"},
          .build_files = {"**/Cargo.toml"},
          .compiles = true,
          .detect = [](const TreeFiles& project) { return project.has_file("Cargo.toml"); },
          .default_command = [](const TreeFiles&) -> std::string { return "cargo test"; },
          .run = run_cargo,
          .installer = [](const sys::Environment&) -> std::string {
            return "install Rust from https://rustup.rs";
          },
          .toolchain = cargo_toolchain};
}

}  // namespace handoff::runners
