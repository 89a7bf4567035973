#include <algorithm>
#include <set>

#include "core/paths.hpp"
#include "runners/go_events.hpp"
#include "runners/runner.hpp"

namespace handoff::runners {
namespace {

constexpr auto install_hint = "sudo apt-get install golang-go";
constexpr auto subtest_separator = "/";

/// A pattern for -run or -skip that matches exactly this test.
std::string exact_pattern(const std::string& test) {
  Strings levels = split(test, '/');
  for (auto& level : levels) level = "^" + regex_quote(level) + "$";
  return join(levels, "/");
}

/// Runs the selected tests of one module.
class ModuleRun {
 public:
  ModuleRun(RunContext& context, std::string folder, Strings selectors, TestReport& report)
      : context_(&context),
        folder_(std::move(folder)),
        selectors_(std::move(selectors)),
        report_(&report) {
    for (const auto& line :
         split(sys::read_untrusted(context.tree.host / folder_ / "go.mod").value_or(""), '\n')) {
      const Strings words = shell_words(line);
      if (words.size() > 1 && words[0] == "module") path_ = words[1];
    }
  }

  void run() {
    GoEvents events(context_->settings.timeout);
    const sys::Exit exit = go_test(patterns(), events);
    if (events.packages().empty() && !exit.ok() && !contains(exit.err, "matched no packages")) {
      context_->unavailable(
          exit, std::string("Install Go (") + install_hint + "), and run `go mod download`.");
    }
    Strings unfinished;
    for (const auto& [name, package] : events.packages()) {
      if (!absorb(name, events, exit)) unfinished.push_back(name);
    }
    if (exit.ending == sys::Ending::timed_out) {
      report_->add_fault(
          {folder_, Outcome::timed_out, timeout_message(context_->settings.process_timeout)});
      return;
    }
    if (exit.ending == sys::Ending::stopped) {
      for (const auto& name : list_packages()) {
        if (!events.packages().contains(name)) unfinished.push_back(name);
      }
    }
    for (const auto& name : unfinished) finish_alone(name);
  }

 private:
  [[nodiscard]] std::string location(const std::string& package) const {
    return is_within(package, path_) ? normalize_path(folder_ + "/" + package.substr(path_.size()))
                                     : package;
  }

  [[nodiscard]] Strings patterns() const {
    Strings found;
    for (const auto& selector : selectors_) {
      const std::string selected = location_of(selector);
      const std::string inner = is_within(folder_, selected)
                                    ? "."
                                    : "./" + Path(selected).lexically_relative(folder_).string();
      found.push_back(name_of(selector).empty() ? inner + "/..." : inner);
    }
    return distinct(found);
  }

  [[nodiscard]] Launch launch(std::string script, Strings args) const {
    Launch made{.script = std::move(script),
                .args = std::move(args),
                .folder = folder_,
                .env = {{"GOCACHE", context_->build.inside}}};
    if (context_->sandbox.has_private_network()) made.env["GOPROXY"] = "off";
    return made;
  }

  sys::Exit go_test(const Strings& more, GoEvents& events) {
    Launch test =
        launch(context_->settings.command, {"-json", "-count=1", "-timeout=0", "-failfast=false"});
    Strings names;
    for (const auto& selector : selectors_) {
      const std::string name = name_of(selector);
      names.push_back(name.empty() ? "" : exact_pattern(name.substr(0, name.find('/'))));
    }
    if (!has(names, "")) test.args.push_back("-run=" + join(distinct(names), "|"));
    append(test.args, more);
    test.on_line = [&](std::string_view line) { events.read(line); };
    test.should_stop = [&] { return events.stalled(); };
    return context_->run(test);
  }

  Strings list_packages() {
    Launch list = launch("go list -e", patterns());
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
    for (const auto& [test, result] : package.results) {
      report_->add({prefix + test, result.outcome, result.message});
      any_failed = any_failed || result.outcome == Outcome::failed;
      skipped_[name].insert(test);
    }
    const bool has_tests = !package.last_started.empty() || package.ending == "fail";
    if (package.ran_to_the_end || (!package.ending.empty() && !has_tests)) {
      if (package.ending == "fail" && !any_failed)
        report_->add_fault({prefix, Outcome::failed, output_of(package, "")});
      if (!package.ending.empty()) return true;
    }
    blame(name, events);
    return false;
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
  }

  /// Runs what is left of a package, one test at a time so that a crash has one suspect.
  void finish_alone(const std::string& name) {
    const std::string prefix = location(name) + "::";
    for (bool finished = false; !finished;) {
      const std::set<std::string> before = skipped_[name];
      Strings skips;
      for (const auto& test : before) {
        if (!before.contains(parent_of(test))) skips.push_back(exact_pattern(test));
      }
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
  std::string folder_;
  Strings selectors_;
  TestReport* report_;
  std::string path_;
  std::map<std::string, std::set<std::string>> skipped_;
  std::map<std::string, std::string> unexplained_;
};

/// The selectors, by the folder of the module that serves them.
std::map<std::string, Strings> by_module(const RunContext& context, const Selection& selection) {
  std::map<std::string, Strings> modules;
  for (const auto& selector : selection.everything() ? Strings{"."} : selection.selectors) {
    const std::string location = location_of(selector);
    if (!context.has_path(location) || has(context.files, location)) continue;
    std::string folder = location;
    while (folder != "." && !context.has_path(folder + "/go.mod")) folder = parent_of(folder);
    const bool in_module = context.has_path(join_path(folder, "go.mod"));
    if (in_module) modules[folder].push_back(selector);
    if (!name_of(selector).empty() || (in_module && !context.has_path("go.work"))) continue;
    for (const auto& file : context.files) {
      if (file_name_of(file) == "go.mod" && is_within(file, location) &&
          !covers("**/testdata", file)) {
        modules[parent_of(file)].push_back(selector);
      }
    }
  }
  return modules;
}

TestReport run(RunContext& context, const Selection& selection) {
  TestReport report(subtest_separator);
  for (const auto& [folder, selectors] : by_module(context, selection))
    ModuleRun(context, folder, selectors, report).run();
  return report;
}

Toolchain toolchain(const TestSettings& /*settings*/, const sys::Environment& env) {
  const Strings lines = split(
      sys::run({.argv = {"go", "env", "GOROOT", "GOMODCACHE"}, .folder = "/", .env = env}).out,
      '\n');
  if (lines.size() < 2) return {};
  return {.folders = {lines[0], lines[1]},
          .env = {{"PATH", lines[0] + "/bin"}, {"GOMODCACHE", lines[1]}}};
}

/// Downloaded modules are not among them: go.sum pins those.
Inputs inputs(const RunContext& context) {
  if (points_outside(context, {"go.mod", "go.work"})) return std::nullopt;
  Strings paths = above_the_tree(context, {"go.work"});
  const Path settings = home_of(context, "XDG_CONFIG_HOME", ".config");
  paths.push_back(home_of(context, "GOENV", settings / "go/env"));
  return paths;
}

}  // namespace

Runner go_runner() {
  return {.name = "go",
          .language = Language::go,
          .location = Location::folder,
          .install_hint = install_hint,
          .probe = "go version",
          .test_files = {"**/*_test.go", "**/testdata"},
          .build_files = {"go.work", "*/**/go.mod"},
          .compiles = true,
          .detect =
              [](const TreeFiles& project) {
                return project.has_file("go.mod") || project.has_file("go.work");
              },
          .default_command = [](const TreeFiles&) -> std::string { return "go test"; },
          .run = run,
          .arguments_for =
              [](const std::string& id) {
                return Strings{"./" + location_of(id), "-run=" + exact_pattern(name_of(id))};
              },
          .toolchain = toolchain,
          .inputs = inputs};
}

}  // namespace handoff::runners
