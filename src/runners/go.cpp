#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

#include "core/paths.hpp"
#include "runners/batches.hpp"
#include "runners/exit_status.hpp"
#include "runners/failed_parts.hpp"
#include "runners/go_events.hpp"
#include "runners/go_groups.hpp"
#include "runners/go_modules.hpp"
#include "runners/namesakes.hpp"
#include "runners/runner.hpp"
#include "runners/start_failure.hpp"

namespace handoff::runners {
namespace {

constexpr auto go_install_hint = "sudo apt-get install golang-go";
constexpr auto subtest_separator = "/";

/// A pattern for -run or -skip that matches exactly this test.
std::string exact_pattern(const std::string& test) {
  Strings levels = split(test, '/');
  for (auto& level : levels) level = "^" + regex_quote(level) + "$";
  return join(levels, "/");
}

std::string line_of(const Path& file, std::size_t number) {
  std::istringstream text(sys::read_untrusted(file).value_or(""));
  std::string line;
  while (number > 0 && std::getline(text, line)) --number;
  return number == 0 ? line : "";
}

/// Patterns for -skip. Where those for all that is `done` are too long, the rest runs once more.
Strings skip_patterns(const std::set<std::string>& done, const Strings& culprits) {
  Strings patterns;
  for (const auto& test : done) {
    if (!done.contains(parent_of(test))) patterns.push_back(exact_pattern(test));
  }
  if (fits_one_argument(patterns)) return patterns;
  patterns.clear();
  for (const auto& test : culprits) patterns.push_back(exact_pattern(test));
  return patterns;
}

/// Runs the selected tests of one module.
class ModuleRun {
 public:
  ModuleRun(RunContext& context, const std::vector<GoModule>& modules, GoModule own,
            TestReport& report)
      : context_(&context), modules_(&modules), own_(std::move(own)), report_(&report) {}

  void run() {
    packages_ = patterns();
    if (context_->grouping && !leave_out_unchanged(*context_->grouping)) return;
    GoEvents events(context_->settings.timeout);
    const sys::Exit exit = go_test(packages_, events);
    if (events.packages().empty() && !exit.ok() && !contains(exit.err, "matched no packages")) {
      context_->unavailable(exit, remedy_for(exit, std::string("Install Go (") + go_install_hint +
                                                       "), and run `go mod download`."));
    }
    Strings unfinished;
    for (const auto& [name, package] : events.packages()) {
      if (!absorb(name, events, exit)) unfinished.push_back(name);
    }
    if (exit.ending == sys::Ending::timed_out) {
      report_->add_fault(
          {own_.folder, Outcome::timed_out, timeout_message(context_->settings.process_timeout)});
      return;
    }
    if (exit.ending == sys::Ending::stopped) {
      for (const auto& name : list_packages()) {
        if (!events.packages().contains(name)) unfinished.push_back(name);
      }
    }
    const bool any_failed = std::ranges::any_of(
        events.packages(), [](const auto& package) { return package.second.ending == "fail"; });
    if (const auto fault =
            unexplained_exit(own_.folder, exit, any_failed || events.packages().empty()))
      report_->add_fault(*fault);
    for (const auto& name : unfinished) finish_alone(name);
  }

 private:
  /// False if no package is left.
  bool leave_out_unchanged(Grouping& grouping) {
    const std::string script = go_list_script(context_->settings.command, context_->sandbox.env);
    if (script.empty()) return true;
    Launch list = launch(script, packages_);
    list.runs_tests = false;
    list.scope = loading_scope;
    const sys::Exit listed = context_->run(list);
    std::map<std::string, TestGroup> groups = go_groups(*context_, listed.out);
    if (!listed.ok() || groups.empty()) return true;
    is_grouped_ = grouping.states_cover_listings = true;
    const std::vector<KnownGroup> known = grouping.known();
    Strings changed;
    for (auto& [name, group] : groups) {
      group.is_reused = is_reusable(known, group);
      if (!group.is_reused) changed.push_back(name);
      grouping.found.push_back(std::move(group));
    }
    if (changed.size() < groups.size()) packages_ = changed;
    return !changed.empty();
  }

  [[nodiscard]] std::string location(const std::string& package) const {
    return folder_of_package(*modules_, package);
  }

  [[nodiscard]] Strings patterns() const {
    Strings found;
    for (const auto& selector : own_.selectors) {
      const std::string selected = location_of(selector);
      const std::string inner =
          is_within(own_.folder, selected)
              ? "."
              : "./" + Path(selected).lexically_relative(own_.folder).string();
      found.push_back(name_of(selector).empty() ? inner + "/..." : inner);
    }
    return distinct(found);
  }

  [[nodiscard]] Launch launch(std::string script, Strings args) const {
    Launch made{.script = std::move(script),
                .args = std::move(args),
                .folder = own_.folder,
                .env = {{"GOCACHE", context_->build.inside / go_cache}}};
    if (context_->sandbox.has_private_network()) made.env["GOPROXY"] = "off";
    if (own_.is_left_out) made.env["GOWORK"] = "off";
    return made;
  }

  sys::Exit go_test(const Strings& more, GoEvents& events) {
    // The packages are ours to name.
    Launch test = launch(trim(replace_all(context_->settings.command + " ", " ./... ", " ")),
                         {"-json", "-count=1", "-timeout=0", "-failfast=false"});
    if (is_grouped_) {
      test.args.push_back(go_scope_flag(*context_));
      test.scope = loading_scope;
    }
    Strings names;
    for (const auto& selector : own_.selectors) {
      const std::string name = name_of(selector);
      names.push_back(name.empty() ? "" : exact_pattern(name.substr(0, name.find_first_of("/["))));
    }
    names = distinct(names);
    if (!has(names, "") && fits_one_argument(names))
      test.args.push_back("-run=" + join(names, "|"));
    append(test.args, more);
    test.on_line = [&](std::string_view line) { events.read(line); };
    test.should_stop = [&] { return events.stalled(); };
    return context_->run(test);
  }

  Strings list_packages() {
    Launch list = launch("go list -e", packages_);
    list.runs_tests = false;
    return split(context_->run(list).out, '\n');
  }

  /// Takes a package's results. False if its binary ended before all its tests had run.
  bool absorb(const std::string& name, const GoEvents& events, const sys::Exit& exit) {
    const GoPackage& package = events.packages().at(name);
    const std::string prefix = location(name) + "::";
    if (!package.build_error.empty()) {
      if (contains(package.build_error + exit.err, "GOPROXY=off")) {
        throw RunnerUnavailable("a Go module is not downloaded:\n" + package.build_error,
                                "Run `go mod download`.");
      }
      report_->add_fault({prefix, Outcome::unloadable, package.build_error + exit.err});
      return true;
    }
    bool any_failed = false;
    Namesakes namesakes;
    const auto take = [&](const TestResult& result, const Strings& places) {
      const bool failed = result.outcome == Outcome::failed;
      report_->add({namesakes.distinct_id(prefix + result.id), result.outcome, result.message,
                    failed ? failed_parts(name, places) : Strings{}});
      any_failed = any_failed || failed;
      skipped_[name].insert(result.id);
    };
    for (const auto& [result, places] : package.earlier) take(result, places);
    for (const auto& [test, result] : package.results)
      take(result, package.places.contains(test) ? package.places.at(test) : Strings{});
    const bool has_tests = !package.last_started.empty() || package.ending == "fail";
    if (package.ran_to_the_end || (!package.ending.empty() && !has_tests)) {
      if (package.ending == "fail" && !any_failed)
        report_->add_fault({prefix, Outcome::failed, output_of(package, "")});
      if (!package.ending.empty()) return true;
    }
    blame(name, events);
    return false;
  }

  /// One for each t.Error. Only the source tells it from t.Log.
  [[nodiscard]] Strings failed_parts(const std::string& name, const Strings& places) const {
    Strings parts;
    for (const auto& place : places) {
      const std::size_t colon = place.rfind(':');
      const Path file = context_->tree.host / location(name) / file_name_of(place.substr(0, colon));
      const std::string line =
          line_of(file, std::strtoul(place.substr(colon + 1).c_str(), nullptr, 10));
      if (!contains(line, ".Log(") && !contains(line, ".Logf(")) parts.emplace_back();
    }
    return name_parts(parts);
  }

  static std::string output_of(const GoPackage& package, const std::string& test) {
    const auto found = package.output.find(test);
    return found == package.output.end() ? "" : found->second;
  }

  /// Charges a crash or a hang to its test. Its parents run again, for their other subtests.
  void blame(const std::string& name, const GoEvents& events) {
    const GoPackage& package = events.packages().at(name);
    const std::string prefix = location(name) + "::";
    const Strings running = package.innermost_running();
    std::string culprit = events.overdue_in(name);
    TestResult result{"", Outcome::timed_out, timeout_message(context_->settings.timeout)};
    if (culprit.empty()) {
      if (package.ending.empty()) return;  // we stopped it, because of another package
      // A subtest's panic is printed under the name of its outermost parent.
      const auto top =
          package.results.find(package.last_started.substr(0, package.last_started.find('/')));
      const bool panicked =
          top != package.results.end() && contains(top->second.message, "panic: ");
      result = {"", Outcome::failed, "The test process ended before there was a result.\n"};
      if (!panicked && running.size() != 1) {
        unexplained_[name] =
            result.message + output_of(package, package.last_started) + output_of(package, "");
        return;
      }
      culprit = panicked ? package.last_started : running.front();
      result.message += output_of(package, culprit);
    }
    unexplained_.erase(name);
    for (std::string test = culprit; test != "."; test = parent_of(test)) {
      report_->add({prefix + test, result.outcome, result.message});
      skipped_[name].erase(test);
    }
    skipped_[name].insert(culprit);
    culprits_[name].push_back(culprit);
  }

  /// Runs what is left of a package, one test at a time so that a crash has one suspect.
  void finish_alone(const std::string& name) {
    const std::string prefix = location(name) + "::";
    for (bool finished = false; !finished;) {
      const std::set<std::string> before = skipped_[name];
      const Strings skips = skip_patterns(before, culprits_[name]);
      Strings args{"-parallel=1", name};
      if (!skips.empty()) args.insert(args.begin(), "-skip=" + join(skips, "|"));
      GoEvents events(context_->settings.timeout);
      const sys::Exit exit = go_test(args, events);
      finished = events.packages().contains(name) && absorb(name, events, exit);
      if (exit.ending == sys::Ending::timed_out) {
        report_->add_fault(
            {prefix, Outcome::timed_out, timeout_message(context_->settings.process_timeout)});
        return;
      }
      if (!finished && skipped_[name] == before) {
        unexplained_.try_emplace(name, crash_message(exit));
        break;
      }
    }
    // A crash that no one test explains, such as a race between parallel tests, is still a failure.
    if (unexplained_.contains(name))
      report_->add_fault({prefix, Outcome::unloadable, unexplained_[name]});
  }

  RunContext* context_;
  const std::vector<GoModule>* modules_;
  GoModule own_;
  TestReport* report_;
  Strings packages_;  ///< to run, or patterns for them
  bool is_grouped_ = false;
  std::map<std::string, std::set<std::string>> skipped_;
  std::map<std::string, Strings> culprits_;
  std::map<std::string, std::string> unexplained_;
};

TestReport run_go(RunContext& context, const Selection& selection) {
  TestReport report(subtest_separator);
  const std::vector<GoModule> modules = go_modules(context, selection);
  for (const auto& each : modules) {
    if (!each.selectors.empty()) ModuleRun(context, modules, each, report).run();
  }
  return report;
}

Toolchain go_toolchain(const TestSettings& /*settings*/, const sys::Environment& env) {
  const Strings lines = split(
      sys::run({.argv = {"go", "env", "GOROOT", "GOMODCACHE"}, .folder = "/", .env = env}).out,
      '\n');
  if (lines.size() < 2) return {};
  return {.folders = {lines[0], lines[1]},
          .env = {{"PATH", lines[0] + "/bin"}, {"GOMODCACHE", lines[1]}}};
}

}  // namespace

Runner go_runner() {
  return {.name = "go",
          .language = Language::go,
          .location = Location::folder,
          .probe = "go version",
          .test_files = {"**/*_test.go", "**/testdata"},
          .build_files = {"go.work", "*/**/go.mod"},
          .compiles = true,
          .detect =
              [](const TreeFiles& project) {
                return project.has_file("go.mod") || project.has_file("go.work");
              },
          .default_command = [](const TreeFiles&) -> std::string { return "go test"; },
          .run = run_go,
          .arguments_for =
              [](const std::string& id) {
                return Strings{"./" + location_of(id), "-run=" + exact_pattern(name_of(id))};
              },
          .installer = [](const sys::Environment&) -> std::string { return go_install_hint; },
          .toolchain = go_toolchain};
}

}  // namespace handoff::runners
