#include "doctor/doctor.hpp"

#include <algorithm>

#include "judge/repository_environment.hpp"
#include "judge/routing.hpp"
#include "judge/services.hpp"
#include "projects/open_repository.hpp"
#include "runners/python.hpp"
#include "runners/runner.hpp"
#include "snapshot/working_tree.hpp"
#include "sys/container.hpp"
#include "sys/error.hpp"
#include "sys/write_limit.hpp"

namespace handoff::doctor {
namespace {

Requirement examine_git() {
  try {
    return {"git", true, true, git::require_git()};
  } catch (const EnvironmentError& error) {
    return {"git", false, true, error.what(), "sudo apt-get install git"};
  }
}

/// Something that tells whether it can start, and runs no test and no script.
std::string probe_of(const Project& project) {
  const TestSettings& settings = project.settings;
  const runners::Runner& runner = runners::runner_of(settings);
  if (!runner.probe.empty()) return runner.probe;
  if (runner.language == Language::javascript) return runner.name + " --version";
  if (runner.language != Language::none) return settings.command + " --version";
  const Strings words = shell_words(settings.command);
  if (words.size() > 2 && words[0].starts_with("python") && words[1] == "-m")
    return shell_join(std::span(words).first(3)) + " --version";
  return "command -v " + shell_quote(program_of(settings.command)) +
         " || ! echo it is not installed";
}

Requirement try_project(Project project, sys::Environment env, const Path& top) {
  const runners::Runner& runner = runners::runner_of(project.settings);
  project.settings.command = runners::with_installed_python(project.settings.command, env, false);
  Requirement found{.name = is_check(project.id) ? "check" : "runner",
                    .required = true,
                    .id = project.id,
                    .command = command_line(project)};
  const std::string title =
      is_check(project.id) ? project.id.substr(project.id.rfind(':') + 1) : runner.name;
  found.detail = title + (project.root == "." ? "" : " in " + project.root) + ": ";
  if (!project.obstacle.empty()) {
    found.detail += "it is not run";
    found.fix = project.obstacle;
    return found;
  }
  env["PYTHONDONTWRITEBYTECODE"] = "1";
  const sys::Exit exit = sys::run(
      {.argv = {"/bin/sh", "-c", probe_of(project)}, .folder = top / project.root, .env = env},
      {.timeout = std::chrono::minutes(1)});
  found.ok = exit.ok();
  found.detail += first_line(printable(exit.out + exit.err));
  if (!found.ok) found.fix = runner.installer(env);
  return found;
}

Requirement try_service(const Service& service, const sys::Environment& env) {
  const std::string program = program_of(service.start);
  const std::optional<Path> found = sys::which(program, judge::with_server_programs(env));
  const bool is_the_trees = contains(program, "/") && !program.starts_with('/');
  return {.name = "service",
          .ok = found || is_the_trees,
          .required = true,
          .detail = service.name + ": " + (found ? found->string() : program),
          .fix = found || is_the_trees ? "" : "install " + program,
          .command = (service.setup.empty() ? "" : service.setup + " && ") + service.start};
}

std::vector<Requirement> examine_setup(const judge::TestEnvironment& environment,
                                       const Setup& setup) {
  std::vector<Requirement> found;
  for (const auto* list : {&setup.projects, &setup.checks}) {
    for (const auto& project : *list) {
      Requirement& each = found.emplace_back(
          try_project(project, judge::variables_in_checkout(environment, project),
                      environment.views.back().path));
      if (!each.ok) each.fix.insert(0, judge::activation_of(environment, project));
    }
  }
  // One project that starts is enough for a verdict, which names the rest as unverified.
  const bool any_starts =
      std::ranges::any_of(found, [](const auto& each) { return each.ok && each.name == "runner"; });
  for (auto& each : found) {
    each.required = each.name == "runner" &&
                    (each.ok || !any_starts || judge::is_essential(*setup.find(each.id)));
  }
  for (const auto& service : environment.services)
    found.push_back(try_service(service, environment.sandbox.env));
  return found;
}

std::vector<Requirement> examine_projects(const Path& config_file, bool sandbox) {
  if (!git::try_git({"rev-parse", "--show-toplevel"}).ok()) {
    Requirement finding =
        try_project({.settings = {.runner = "pytest", .command = "python3 -m pytest"}},
                    sys::inherited_environment(), "/");
    finding.detail += " (this is no repository, so the demo's runner was tried)";
    return {finding};
  }
  const projects::OpenRepository project(config_file);
  try {
    const TreeId tree = snapshot::working_tree(project.repository(), project.config().tests.keep);
    const judge::TestEnvironment environment = judge::repository_environment(
        project.repository(), project.config(), tree, {.sandbox = sandbox});
    return examine_setup(environment, environment.setup_of(tree));
  } catch (const Error& error) {
    return {{"runner", false, true, error.what(), error.remedy()}};
  }
}

Requirement examine_sandbox() {
  if (!sys::bubblewrap_problem().empty()) {
    return {"sandbox", false, false,
            sys::bubblewrap_problem() +
                ". Tests run one tree at a time, on copies of your packages and home folder. " +
                (sys::can_limit_writes()
                     ? "Landlock keeps them from writing to the originals"
                     : "Only an absolute path, or a link to a tool's large folder in your home, "
                       "still leads them to an original"),
            sys::bubblewrap_remedy()};
  }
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
  std::vector<Requirement> found =
      git.ok ? examine_projects(config_file, sandbox)
             : std::vector<Requirement>{
                   {"runner", false, true, "it cannot be found without git", git.fix}};
  found.insert(found.begin(), git);
  found.insert(found.end(), {examine_sandbox(), examine_containers()});
  return found;
}

}  // namespace handoff::doctor
