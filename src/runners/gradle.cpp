#include <algorithm>
#include <cmath>

#include "runners/command_options.hpp"
#include "runners/junit.hpp"
#include "sys/programs.hpp"

namespace handoff::runners {
namespace {

/// Applied last, so that it outweighs the build's own settings. What varies comes in variables,
/// because Gradle compiles each new text.
constexpr auto init_script = R"(
gradle.taskGraph.whenReady { graph ->
  graph.allTasks.findAll { it instanceof Test }.each { task ->
    task.outputs.upToDateWhen { false }
    task.outputs.cacheIf { false }
    task.failFast = false
    task.reports.junitXml.required.set(true)
    task.reports.junitXml.mergeReruns.set(true)
    task.systemProperty 'junit.jupiter.execution.timeout.default', System.getenv('HANDOFF_TIMEOUT')
    // By default the name of a case does not say of which method it is.
    task.systemProperty 'junit.jupiter.params.displayname.default', '{displayName}[{index}]'
    def patterns = System.getenv('HANDOFF_TESTS').tokenize('\n')
    if (patterns) {
      task.setTestNameIncludePatterns(patterns)
      task.filter.failOnNoMatchingTests = false
    }
  }
}
)";

constexpr auto download_advice =
    "Run the tests once yourself, so that Gradle and their dependencies are downloaded.";

/// Gradle's form of a selector. It knows a test by its method, so for a display name that is
/// plainly no method's, this is the class.
std::string gradle_pattern(const std::string& selector) {
  const std::string method = name_of(without_case(selector));
  const bool is_method = !method.empty() && method.find_first_of(" .()*") == std::string::npos;
  return location_of(selector) + (is_method ? "." + method : "");
}

/// What Gradle says of each failure, less its advice.
Strings failures_in(const std::string& errors) {
  const std::string_view heading = "* What went wrong:\n";
  Strings failures;
  for (auto at = errors.find(heading); at != std::string::npos; at = errors.find(heading, at)) {
    at += heading.size();
    failures.push_back(errors.substr(at, errors.find("\n* Try:", at) - at));
  }
  return failures;
}

/// The path of the task that failed, or "" if the failure came before any ran.
std::string task_of(const std::string& failure) {
  const std::string_view start = "Execution failed for task '";
  if (!failure.starts_with(start)) return "";
  return failure.substr(start.size(), failure.find('\'', start.size()) - start.size());
}

bool compiles(const std::string& task) { return contains(lower_case(task), "compile"); }

/// Gradle lists a test whose process died as skipped.
TestReport without_skips(const TestReport& report) {
  TestReport rest;
  for (const auto& [id, result] : report.tests()) {
    if (result.outcome != Outcome::skipped) rest.add(result);
  }
  for (const auto& fault : report.faults()) rest.add_fault(fault);
  return rest;
}

void read_gradle_exit(const RunContext& context, const JUnitEnding& ending, TestReport& report) {
  const sys::Exit& exit = ending.exit;
  if (exit.ok()) return;
  const Strings failures = failures_in(exit.err);
  const bool lacks_gradle = failures.empty() && contains(exit.err, "at org.gradle.wrapper.");
  if (lacks_gradle || contains(exit.err, "offline mode") ||
      contains(exit.err, "could not resolve plugin artifact"))
    context.unavailable(exit, download_advice);
  for (const auto& failure : failures) {
    const std::string task = task_of(failure);
    if (task.empty() && !ending.wrote_report)
      context.unavailable(exit, "Correct the build, or `command` under [tests].");
    if (contains(failure, "There were failing tests") && report.has_failure()) continue;
    if (contains(failure, "Gradle Test Executor")) {
      report = without_skips(report);
      report.add_fault({ending.location, Outcome::failed,
                        "The test process ended before there was a result.\n" + failure});
    } else if (compiles(task) || !ending.wrote_report) {
      // Older versions print the compiler's errors only where they happen.
      const std::string before = exit.err.substr(0, exit.err.find("FAILURE: "));
      report.add_fault({task, Outcome::unloadable,
                        contains(failure, "error: ") ? failure : failure + before, "."});
    } else {
      report.add_fault({outside_tests(".", task.empty() ? "exit status" : "task " + task),
                        Outcome::failed, failure});
    }
  }
  if (failures.empty() && !ending.wrote_report)
    context.unavailable(exit, "Check that Gradle starts with this Java, as `gradle help` shows.");
  if (failures.empty()) read_plain_exit(ending, report);
}

Launch launch(const RunContext& context, const Selection& selection) {
  sys::write_file(context.io.host / "handoff.gradle", init_script);
  Strings patterns;
  // Ours would take the place of the command's own.
  if (!selection.everything() && !has_option(context.settings.command, {"--tests"})) {
    for (const auto& selector : selection.selectors) patterns.push_back(gradle_pattern(selector));
  }
  Launch made{
      .script = without_options(context.settings.command,
                                {"--daemon", "--no-daemon", "--continue", "--offline",
                                 "--fail-fast", "--continuous", "-t", "--configuration-cache"},
                                "gradle"),
      .args = {"--init-script", context.io.inside / "handoff.gradle", "--no-daemon", "--continue",
               "-Dorg.gradle.console=plain", "-Dorg.gradle.configuration-cache=false",
               "-Pkotlin.compiler.execution.strategy=in-process"},
      .env = {{"HANDOFF_TESTS", join(distinct(patterns), "\n")},
              {"HANDOFF_TIMEOUT",
               std::to_string(std::lround(context.settings.timeout.count() * 1000)) + "ms"}}};
  if (context.sandbox.has_private_network() || has_option(context.settings.command, {"--offline"}))
    made.args.emplace_back("--offline");
  return made;
}

TestReport run_gradle(RunContext& context, const Selection& selection) {
  constexpr Seconds start_up_time{180};
  const JUnitCommand command{.launch = std::bind_front(launch, std::cref(context)),
                             .can_select = true,
                             .read_exit = std::bind_front(read_gradle_exit, std::cref(context)),
                             .start_up_time = start_up_time};
  TestReport report = run_junit_command(context, selection, command);
  // What looked like a method may be a display name, which only its class finds.
  if (std::ranges::any_of(report.faults(), compiles, &Fault::location)) return report;
  Strings classes;
  for (const auto& selector : selection.selectors) {
    const Outcome outcome = report.select(selector).front().outcome;
    if (gradle_pattern(selector) != location_of(selector) &&
        (outcome == Outcome::missing || outcome == Outcome::unloadable))
      classes.push_back(location_of(selector));
  }
  if (classes.empty()) return report;
  const TestReport of_classes = run_junit_command(context, {distinct(classes)}, command);
  for (const auto& [id, result] : of_classes.tests()) {
    if (!report.tests().contains(id)) report.add(result);
  }
  return report;
}

Toolchain gradle_toolchain(const TestSettings& settings, const sys::Environment& env) {
  Toolchain found{sys::installation_of(program_of(settings.command), env)};
  for (const auto& folder : sys::installation_of("java", env)) found.folders.push_back(folder);
  // The downloads, but not gradle.properties beside them, which holds passwords.
  const Path home = env.contains("GRADLE_USER_HOME") ? Path(env.at("GRADLE_USER_HOME"))
                                                     : Path(sys::variable("HOME")) / ".gradle";
  found.folders.push_back(home / "caches/modules-2");
  found.env["GRADLE_RO_DEP_CACHE"] = home / "caches";
  found.env["GRADLE_USER_HOME"] = "/tmp/.gradle";
  if (env.contains("JAVA_HOME"))
    found.folders.emplace_back(found.env["JAVA_HOME"] = env.at("JAVA_HOME"));
  return found;
}

}  // namespace

Runner gradle_runner() {
  return {
      .name = "gradle",
      .language = Language::java,
      .location = Location::class_name,
      .probe =
          "if [ -f gradlew ]; then java -version 2>&1; else gradle --version | grep ^Gradle; fi",
      .test_files = {"**/src/test"},
      .settings_files = {"gradlew", "gradle/wrapper", "**/junit-platform.properties",
                         "**/META-INF/services/org.junit.*"},
      .build_files = {"**/*.gradle", "**/*.gradle.kts", "**/gradle.properties"},
      .outputs = {"build/", ".gradle/"},
      .compiles = true,
      .detect =
          [](const TreeFiles& project) {
            return project.has_file("build.gradle*") || project.has_file("settings.gradle*");
          },
      .default_command = [](const TreeFiles& project) -> std::string {
        return project.has_file("gradlew") ? "./gradlew test" : "gradle test";
      },
      .run = run_gradle,
      .arguments_for = [](const std::string& id) { return Strings{"--tests", gradle_pattern(id)}; },
      .installer = [](const sys::Environment&) -> std::string {
        return "install Gradle 7 or later, from https://gradle.org/install";
      },
      .toolchain = gradle_toolchain};
}

}  // namespace handoff::runners
