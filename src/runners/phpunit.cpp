#include <algorithm>

#include "runners/command_options.hpp"
#include "runners/junit.hpp"
#include "sys/programs.hpp"

namespace handoff::runners {
namespace {

void translate_phpunit_case(JUnitCase& test) {
  // Where a data provider fails there is no class, and the suite is `Shop\CartTest::testAdd`.
  if (contains(test.group, "::")) {
    test.name = name_of(test.group);
    test.group = location_of(test.group);
  }
  test.group = replace_all(test.group, "\\", ".");
  const std::string_view marker = " with data set ";
  if (const auto at = test.name.find(marker); at != std::string::npos) {
    std::string set = test.name.substr(at + marker.size());  // #0, or "a name"
    if (set.size() >= 2) set = set.substr(1, set.size() - (set.starts_with('"') ? 2 : 1));
    test.name = test.name.substr(0, at) + "[" + set + "]";
  }
  // PHPUnit 9 lists a risky test as an error, though by default it fails no run.
  if (test.error_type.starts_with("PHPUnit\\Framework\\") &&
      (contains(test.error_type, "Risky") || contains(test.error_type, "Cover") ||
       test.error_type.ends_with("OutputError")))
    test.outcome = Outcome::passed;
}

/// A case brings the others of its method along.
std::string filter_for(const Strings& selectors) {
  Strings patterns;
  for (const auto& selector : selectors) {
    const std::string method = name_of(without_case(selector));
    patterns.push_back(regex_quote(replace_all(location_of(selector), ".", "\\")) +
                       "::" + (method.empty() ? "" : regex_quote(method) + "( |$)"));
  }
  return "/^(" + replace_all(join(distinct(patterns), "|"), "/", "\\/") + ")/";
}

/// PHPUnit skips a test if the filter leaves out one on which it depends, and gives no reason.
bool may_lack_a_dependency(const RunContext& context, const TestReport& report) {
  const auto is_skipped = [](const auto& test) { return test.second.outcome == Outcome::skipped; };
  const auto declares_one = [&](const std::string& file) {
    if (!file.ends_with("Test.php") && !file.ends_with("TestCase.php")) return false;
    const std::string source = sys::read_untrusted(context.tree.host / file).value_or("");
    return contains(source, "@depends") || contains(source, "\\Depends") ||
           contains(source, "#[Depends");
  };
  return std::ranges::any_of(report.tests(), is_skipped) &&
         std::ranges::any_of(context.files, declares_one);
}

TestReport run_phpunit(RunContext& context, const Selection& selection) {
  const auto launch = [&](const Selection& selected) {
    sys::remove_tree(context.io.host / "report.xml");
    Launch made{
        .script = without_options(context.settings.command,
                                  {"--stop-on-defect", "--stop-on-error", "--stop-on-failure"}),
        .args = {"--log-junit", context.io.inside / "report.xml"},
        .env = {{"PATH", sys::variable("PATH", context.sandbox.env)}}};
    // As Composer does for a script.
    sys::prepend_path(made.env, "PATH", context.tree.inside / "vendor/bin");
    if (!selected.everything() && !has_option(made.script, {"--filter"}))
      append(made.args, Strings{"--filter", filter_for(selected.selectors)});
    return made;
  };
  const auto read_exit = [&](const JUnitEnding& ending, TestReport& report) {
    if (!ending.wrote_report && contains(last_words(ending.exit), "vendor/") &&
        !sys::path_exists(context.tree.host / "vendor"))
      context.unavailable(ending.exit,
                          "Run `composer install`, and set keep = \"vendor\" under [tests].");
    read_plain_exit(ending, report);
  };
  const JUnitCommand command{.launch = launch,
                             .can_select = true,
                             .read_exit = read_exit,
                             .translate = translate_phpunit_case};
  TestReport report = run_junit_command(context, selection, command);
  if (selection.everything() || !may_lack_a_dependency(context, report)) return report;
  // After a crash the whole suite has less to say than the selection had.
  TestReport whole = run_junit_command(context, {}, command);
  return whole.has_fault_at(".") ? std::move(report) : std::move(whole);
}

std::string phpunit_command(const TreeFiles& project) {
  const bool is_own = contains(project.read("composer.json"), "\"phpunit/phpunit\"");
  return std::string(is_own ? "vendor/bin/phpunit" : "phpunit") +
         (project.has_file("phpunit*.xml*") ? "" : " tests");
}

Toolchain phpunit_toolchain(const TestSettings& /*settings*/, const sys::Environment& env) {
  Toolchain found{sys::installation_of("php", env)};
  for (const auto& folder : sys::installation_of("phpunit", env)) found.folders.push_back(folder);
  // Debian turns on there the extensions that PHPUnit needs.
  found.folders.emplace_back("/etc/php");
  return found;
}

}  // namespace

Runner phpunit_runner() {
  return {
      .name = "phpunit",
      .location = Location::class_name,
      .test_files = {"**/*Test.php"},
      .settings_files = {"phpunit*.xml*", "tests/bootstrap.php", "vendor"},
      .build_files = {"composer.json"},
      .detect =
          [](const TreeFiles& project) {
            return project.has_file("phpunit*.xml*") ||
                   contains(project.read("composer.json"), "\"phpunit/phpunit\"");
          },
      .default_command = phpunit_command,
      .run = run_phpunit,
      .arguments_for = [](const std::string& id) { return Strings{"--filter", filter_for({id})}; },
      .installer = [](const sys::Environment&) -> std::string { return "composer install"; },
      .toolchain = phpunit_toolchain};
}

}  // namespace handoff::runners
