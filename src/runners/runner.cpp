#include "runners/runner.hpp"

#include <algorithm>

#include "core/paths.hpp"

namespace handoff::runners {
namespace {

/// In the order of detection: Python's files are common in other languages' projects.
const std::vector<Runner>& all_runners() {
  static const std::vector<Runner> runners{cargo_runner(),    go_runner(),     maven_runner(),
                                           vitest_runner(),   jest_runner(),   ctest_runner(),
                                           unittest_runner(), pytest_runner(), junit_runner()};
  return runners;
}

std::string detect(const TestSettings& settings, const TreeFiles& project,
                   const Strings& checkers) {
  Strings words = shell_words(settings.command);
  for (auto& word : words)
    word = word == "mvn" || word.ends_with("mvnw") ? "maven" : file_name_of(word);
  Strings found;
  for (const auto& runner : all_runners()) {
    if (has(words, runner.name)) return runner.name;
    if (runner.detect != nullptr && runner.detect(project)) found.push_back(runner.name);
  }
  if (found.empty()) {
    throw UsageError("cannot tell which test runner this project uses",
                     "Name it in handoff.toml, under [tests]: runner = \"pytest\" (or " +
                         join(std::span(runner_names()).subspan(1), ", ") + ").");
  }
  // In a project of several languages, the checkers show which one is meant.
  const Strings locations = locations_of(checkers.empty() ? settings.suite : checkers);
  const auto meant = std::ranges::find_if(found, [&](const std::string& name) {
    return std::ranges::any_of(locations, [&](const std::string& location) {
      return any_covers(runner_named(name).test_files, location);
    });
  });
  if (meant != found.end()) return *meant;
  // To pick one would pass over the other's tests in silence.
  const auto other = std::ranges::find_if(found, [&](const auto& name) {
    return runner_named(name).test_files != runner_named(found.front()).test_files;
  });
  if (other == found.end()) return found.front();
  throw UsageError("this project seems to use both " + found.front() + " and " + *other,
                   "Choose one in handoff.toml, under [tests]: runner = \"" + found.front() +
                       "\". For both, use a --config for each.");
}

}  // namespace

bool TreeFiles::has_file(const std::string& pattern) const {
  return std::ranges::any_of(files(), [&](const auto& file) { return covers(pattern, file); });
}

std::string Runner::selector_for(const std::string& file) const {
  if (location == Location::file) return file;
  return location == Location::folder ? parent_of(file) : ".";
}

const Runner& runner_named(const std::string& name) {
  const auto found = std::ranges::find(all_runners(), name, &Runner::name);
  if (found == all_runners().end())
    throw UsageError("unknown runner '" + name + "'", suggest(name, runner_names()));
  return *found;
}

TestSettings complete(TestSettings settings, const TreeFiles& project, const Strings& checkers) {
  if (settings.runner.empty()) settings.runner = detect(settings, project, checkers);
  if (settings.command.empty()) settings.command = runner_of(settings).default_command(project);
  return settings;
}

std::optional<std::string> command_for(const TestSettings& settings, const std::string& id) {
  const auto arguments_for = runner_of(settings).arguments_for;
  if (arguments_for == nullptr) return std::nullopt;
  std::string command = settings.build.empty() ? "" : "(" + settings.build + ") && ";
  for (const auto& [name, value] : settings.env) command += name + "=" + shell_quote(value) + " ";
  return command + settings.command + " " + shell_join(arguments_for(id));
}

}  // namespace handoff::runners
