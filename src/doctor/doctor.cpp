#include "doctor/doctor.hpp"

#include "judge/repository_environment.hpp"
#include "projects/open_repository.hpp"
#include "runners/python.hpp"
#include "runners/runner.hpp"
#include "snapshot/working_tree.hpp"
#include "sys/container.hpp"
#include "sys/error.hpp"

namespace handoff::doctor {
namespace {

Requirement examine_git() {
  try {
    return {"git", true, true, git::require_git()};
  } catch (const EnvironmentError& error) {
    return {"git", false, true, error.what(), "sudo apt-get install git"};
  }
}

Requirement try_runner(const TestSettings& settings, sys::Environment env, const Path& folder) {
  const runners::Runner& runner = runners::runner_of(settings);
  std::string probe = runner.probe.empty() ? settings.command + " --version" : runner.probe;
  if (runner.name == "junit") probe = "command -v " + shell_quote(program_of(settings.command));
  // In place of npx, which would download what is not installed.
  if (probe.starts_with("npx ")) probe.erase(0, 4);
  sys::prepend_path(env, "PATH", folder / "node_modules/.bin");
  env["PYTHONDONTWRITEBYTECODE"] = "1";
  const sys::Exit exit = sys::run({.argv = {"/bin/sh", "-c", probe}, .folder = folder, .env = env},
                                  {.timeout = std::chrono::minutes(1)});
  return {"runner", exit.ok(), true,
          runner.name + ": " + first_line(printable(exit.out + exit.err)),
          exit.ok() ? "" : runner.installer(env)};
}

Requirement examine_runner(const Path& config_file, bool sandbox) {
  if (!git::try_git({"rev-parse", "--show-toplevel"}).ok()) {
    Requirement finding = try_runner({.runner = "pytest", .command = "python3 -m pytest"},
                                     sys::inherited_environment(), "/");
    finding.detail += " (this is no repository, so the demo's runner was tried)";
    return finding;
  }
  const projects::OpenRepository project(config_file);
  try {
    const TreeId tree = snapshot::working_tree(project.repository(), project.config().tests.keep);
    const judge::TestEnvironment environment = judge::repository_environment(
        project.repository(), project.config(), tree, {.sandbox = sandbox});
    Requirement finding =
        try_runner(environment.settings, environment.sandbox.env, project.repository().root());
    if (!finding.ok) finding.fix.insert(0, judge::activation_of(environment));
    return finding;
  } catch (const Error& error) {
    return {"runner", false, true, error.what(), error.remedy()};
  }
}

Requirement examine_sandbox() {
  if (!sys::bubblewrap_problem().empty())
    return {"sandbox", false, false, sys::bubblewrap_problem(), sys::bubblewrap_remedy()};
  if (sys::can_overlay("/usr/bin")) return {"sandbox", true, false, "bubblewrap"};
  return {"sandbox", true, false,
          "bubblewrap, without overlays: tests cannot write to the home folder or to kept folders",
          "install bubblewrap 0.11 or later"};
}

Requirement examine_containers() {
  const Strings engines = sys::container_engines();
  if (!engines.empty()) return {"containers", true, false, join(engines, ", ")};
  return {"containers", false, false,
          "neither podman nor docker answers; only a task's `image` needs one",
          "sudo apt-get install podman"};
}

}  // namespace

std::vector<Requirement> examine_machine(const Path& config_file, bool sandbox) {
  const Requirement git = examine_git();
  const Requirement runner =
      git.ok ? examine_runner(config_file, sandbox)
             : Requirement{"runner", false, true, "it cannot be found without git", git.fix};
  return {git, runner, examine_sandbox(), examine_containers()};
}

}  // namespace handoff::doctor
