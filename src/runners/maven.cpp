#include <fmt/format.h>

#include <cmath>

#include "runners/junit.hpp"
#include "sys/programs.hpp"

namespace handoff::runners {
namespace {

/// Surefire's form of a selector: `com.acme.ParserTest#empty`.
std::string surefire_pattern(const std::string& selector) {
  const std::string name = name_of(selector);
  return location_of(selector) + (name.empty() ? "" : "#" + name.substr(0, name.find('[')));
}

/// Maven is told to go on after failing tests, so an error means that a part of the build failed.
/// The reports of the other parts still stand.
void read_maven_exit(const RunContext& context, const JUnitEnding& ending, TestReport& report) {
  const sys::Exit& exit = ending.exit;
  if (!exit.ok() && contains(exit.out, "in offline mode"))
    context.unavailable(exit,
                        "Run the tests once yourself, so that their dependencies are downloaded.");
  const std::string errors =
      exit.out.substr(std::min(exit.out.find("[ERROR]"), exit.out.size())) + exit.err;
  if (contains(exit.out, "terminated without properly saying goodbye")) {
    report.add_fault(
        {ending.location, Outcome::failed, "The test process ended before there was a result."});
  } else if (!exit.ok()) {
    report.add_fault({"pom.xml", Outcome::unloadable, errors, "."});
  } else if (contains(errors, "and failOnFlakeCount is set to")) {
    report.add_fault({outside_tests(".", "flaky tests"), Outcome::failed, errors});
  } else if (contains(errors, "timeout in the fork") || contains(errors, "error in the fork") ||
             (contains(errors, "for the individual test results") && !report.has_failure())) {
    // Surefire only logs what would otherwise have failed the build.
    report.add_fault({outside_tests(".", "exit status"), Outcome::failed, errors});
  }
}

TestReport run_maven(RunContext& context, const Selection& selection) {
  const auto launch = [&](const Selection& selected) {
    Launch made{
        .script = context.settings.command,
        .args = {"--batch-mode", "--quiet", "--fail-at-end", "-Dmaven.test.failure.ignore=true",
                 "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false",
                 fmt::format("-Djunit.jupiter.execution.timeout.default={}ms",
                             std::lround(context.settings.timeout.count() * 1000))}};
    if (context.sandbox.has_private_network()) made.args.emplace_back("--offline");
    Strings patterns;
    for (const auto& selector : selected.selectors) patterns.push_back(surefire_pattern(selector));
    if (!selected.everything()) made.args.push_back("-Dtest=" + join(distinct(patterns), ","));
    return made;
  };
  return run_junit_command(context, selection,
                           {.launch = launch,
                            .can_select = true,
                            .read_exit = std::bind_front(read_maven_exit, std::cref(context))});
}

Toolchain maven_toolchain(const TestSettings& settings, const sys::Environment& env) {
  Toolchain found{sys::installation_of(program_of(settings.command), env)};
  for (const auto& folder : sys::installation_of("java", env)) found.folders.push_back(folder);
  // The downloads, but not settings.xml beside them, which holds passwords.
  const Path downloads = Path(sys::variable("HOME")) / ".m2/repository";
  found.folders.push_back(downloads);
  found.env["MAVEN_OPTS"] =
      "-Dmaven.repo.local=" + downloads.string() + " -Dmaven.legacyLocalRepo=true";
  if (env.contains("JAVA_HOME"))
    found.folders.emplace_back(found.env["JAVA_HOME"] = env.at("JAVA_HOME"));
  return found;
}

}  // namespace

Runner maven_runner() {
  return {.name = "maven",
          .language = Language::java,
          .location = Location::class_name,
          .probe = "mvn --version",
          .test_files = {"**/src/test"},
          .settings_files = {".mvn", "mvnw", "**/junit-platform.properties",
                             "**/META-INF/services/org.junit.*"},
          .build_files = {"**/pom.xml"},
          .outputs = {"target/"},
          .compiles = true,
          .detect = [](const TreeFiles& project) { return project.has_file("pom.xml"); },
          .default_command = [](const TreeFiles&) -> std::string { return "mvn test"; },
          .run = run_maven,
          .arguments_for =
              [](const std::string& id) { return Strings{"-Dtest=" + surefire_pattern(id)}; },
          .installer = [](const sys::Environment&) -> std::string {
            return "sudo apt-get install maven";
          },
          .toolchain = maven_toolchain};
}

}  // namespace handoff::runners
