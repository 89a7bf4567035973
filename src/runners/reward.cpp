#include "runners/reward.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/paths.hpp"
#include "runners/python.hpp"
#include "sys/assets.hpp"
#include "sys/json.hpp"
#include "sys/scratch.hpp"

namespace handoff::runners {
namespace {

/// reward.json comes first, as in Harbor. Of several rewards, "reward" counts, or else their mean.
std::optional<double> reward_in(const Path& folder) {
  const std::optional<std::string> several = sys::read_untrusted(folder / "reward.json");
  const Json rewards = parse_object(several.value_or(
      R"({"reward": )" + sys::read_untrusted(folder / "reward.txt").value_or("") + "}"));
  if (rewards.contains("reward")) return number_of(rewards, "reward");
  if (rewards.empty() ||
      !std::ranges::all_of(rewards, [](const Json& each) { return each.is_number(); }))
    return std::nullopt;
  double sum = 0;
  for (const auto& each : rewards) sum += each.get<double>();
  return sum / static_cast<double>(rewards.size());
}

/// On a copy of the tree, since a verifier may change it and another may follow.
TestResult verify(RunContext& context, const std::string& verifier) {
  const sys::ScratchFolder scratch;
  const Path files = scratch.path() / "files";
  fs::copy(context.tree.host, files, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  fs::rename(files / verifier, scratch.path() / "verifier");
  sys::remove_tree(files / verifiers_folder);
  for (const auto& file : context.files) {
    if (file_name_of(file) == empty_folder_mark && !is_within(file, verifiers_folder))
      fs::remove(files / file);  // see git/capture.hpp
  }
  const sys::Sandbox usual = context.sandbox;
  std::ranges::find(context.sandbox.mounts, context.tree.inside, &sys::Mount::target)->source =
      files;
  context.sandbox.share(scratch.path() / "verifier/tests", "/tests");
  prepare_for_scripts(context.sandbox, scratch.path());
  const std::string variables = sys::read_untrusted(scratch.path() / "verifier/env").value_or("");
  const sys::Exit exit = context.run(
      {.script = variables + "\n" + context.settings.command, .timeout = context.settings.timeout});
  context.sandbox = usual;

  const std::string id = verifier + "::reward";
  if (exit.ending != sys::Ending::exited)
    return {id, Outcome::timed_out, timeout_message(context.settings.timeout)};
  const Path logs = scratch.path() / "logs/verifier";
  const std::optional<double> reward = fs::is_symlink(logs) ? std::nullopt : reward_in(logs);
  if (!reward) return {id, Outcome::failed, "The verifier wrote no reward.\n" + last_words(exit)};
  if (*reward >= 1) return {id, Outcome::passed};
  return {.id = id,
          .outcome = Outcome::failed,
          .message = fmt::format("The reward is {}.\n{}", *reward, last_words(exit)),
          .reward = std::max(0.0, *reward)};
}

TestReport run_verifiers(RunContext& context, const Selection& selection) {
  if (context.sandbox.isolation == sys::Isolation::off || context.sandbox.shows_the_host())
    throw RunnerUnavailable(
        "a verifier needs /tests and /logs, which only a task's sandbox can give it",
        "Run it as a task, and without --sandbox off.");
  TestReport report;
  for (const auto& file : context.files) {
    const std::string verifier = parent_of(parent_of(file));
    if (file.ends_with("/tests/test.sh") && parent_of(verifier) == verifiers_folder &&
        selection.reaches(verifier))
      report.add(verify(context, verifier));
  }
  return report;
}

}  // namespace

void prepare_for_scripts(sys::Sandbox& sandbox, const Path& folder) {
  for (const char* part : {"verifier", "agent", "artifacts"})
    fs::create_directories(folder / "logs" / part);
  sandbox.share(folder / "logs", "/logs");
  const Path programs = folder / "installers";
  for (const char* name : {"apk", "apt", "apt-get", "curl", "pip", "pip3", "uv", "uvx", "wget"})
    sys::write_file(programs / name, sys::asset("verifier/installer.sh"), true);
  // Scripts read this after uv's installer has run.
  sys::write_file(programs / "env.sh", "");
  sandbox.share(programs / "env.sh", Path(sys::variable("HOME", sandbox.env)) / ".local/bin/env");
  sys::prepend_path(sandbox.env, "PATH",
                    sandbox.share(programs, "/tmp/.installers", sys::Mount::Kind::read_only));
}

Runner reward_runner() {
  return {.name = "reward",
          .location = Location::folder,
          .has_tests_apart = true,
          .test_files = {verifiers_folder},
          .default_command = [](const TreeFiles&) -> std::string { return "bash /tests/test.sh"; },
          .run = run_verifiers,
          .installer = [](const sys::Environment&) -> std::string {
            return "sudo apt-get install bash";
          },
          .toolchain =
              [](const TestSettings&, const sys::Environment& env) {
                return env.contains("HANDOFF_ENV") ? python_toolchain({.command = "python3"}, env)
                                                   : Toolchain{};
              }};
}

}  // namespace handoff::runners
