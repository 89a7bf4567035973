#include "author/draft.hpp"

#include "codegraph/codebase.hpp"
#include "config/config.hpp"
#include "core/paths.hpp"
#include "judge/repository_environment.hpp"
#include "projects/detection.hpp"
#include "runners/runner.hpp"
#include "snapshot/dependencies.hpp"
#include "snapshot/working_tree.hpp"
#include "sys/error.hpp"

namespace handoff::author {
namespace {

void use_virtualenv(const Path& folder, TestSettings& tests) {
  const std::string program = program_of(tests.command);
  const std::string active = sys::variable("VIRTUAL_ENV");
  if (contains(program, "/") || !sys::is_file(folder / "bin" / program) ||
      (!active.empty() && Path(active) != folder))
    return;
  tests.command.replace(tests.command.find(program), program.size(),
                        shell_quote((folder / "bin" / program).string()));
  tests.expose.push_back(folder);
}

}  // namespace

void require_new_folder(const Path& out) {
  if (!sys::is_vacant(out))
    throw UsageError(out.string() + " is not empty", "Choose another --out.");
}

Config draft_task(const discover::Opened& opened, const CommitId& commit, const Path& out) {
  if (opened.config().task) {
    throw UsageError(opened.file().string() + " is a task already",
                     "Run this in a repository, or name one with -C.");
  }
  const git::Repository& repository = opened.repository();
  Config config = opened.config();
  config.tests =
      projects::fitted_settings(config, repository.store(), repository.store().tree_of(commit));
  for (const auto& [source, path] : snapshot::find_dependencies(repository, config.tests.keep)) {
    if (snapshot::is_virtualenv(source)) {
      use_virtualenv(source, config.tests);
    } else if (file_name_of(path) != ".env" && !has(config.tests.keep, path)) {
      config.tests.keep.push_back(path);  // .env holds secrets, which no agent should read
    }
  }
  config.task = {.name = file_name_of(normalize_path(fs::absolute(out).string())),
                 .repo = repository.root(),
                 .base = commit,
                 .reference = commit};
  return config;
}

bool is_test_side(const std::string& path, const std::string& runner) {
  return codegraph::serves_tests(path, runner) ||
         any_covers(runners::runner_named(runner).settings_files, path);
}

void write_task(const Path& out, Config config, const std::string& comment,
                const std::map<std::string, std::string>& files) {
  require_new_folder(out);
  if (config.task) {
    config.task->repo =
        Path(config.task->repo).lexically_proximate(fs::weakly_canonical(fs::absolute(out)));
  }
  for (const auto& [name, content] : files) sys::write_file(out / name, content);
  sys::write_file(out / config::file_name, comment + config::to_toml(config));
}

}  // namespace handoff::author
