#include "judge/site.hpp"

#include "runners/runner.hpp"
#include "sys/parallel.hpp"

namespace handoff::judge {

unsigned jobs_for(const Options& options, const TestSettings& settings,
                  const sys::Sandbox& sandbox) {
  if (options.jobs > 0) return options.jobs;
  const bool shares_ports = !sandbox.has_private_network();
  const bool compiles = runners::runner_named(settings.runner).compiles || !settings.build.empty();
  return shares_ports || compiles ? 1 : sys::usable_cores();
}

TestSettings complete_settings(const Config& config, const git::Store& store,
                               const std::string& tree) {
  std::optional<Strings> files;
  const runners::Project project{
      [&]() -> const Strings& {
        return files ? *files : files.emplace(git::paths_of(*store.listing(tree)));
      },
      [&](const std::string& path) { return store.read(tree, path).value_or(""); }};
  return runners::complete(config.tests, project, config.graph.checkers());
}

std::vector<Path> exposed_paths(const TestSettings& settings) {
  for (const auto& path : settings.expose) {
    if (!sys::path_exists(path)) {
      throw UsageError("cannot expose " + path + ": it does not exist",
                       "Create it, or take it out of `expose`.");
    }
  }
  return {settings.expose.begin(), settings.expose.end()};
}

}  // namespace handoff::judge
