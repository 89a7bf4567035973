#include "judge/environment.hpp"

#include "runners/runner.hpp"
#include "sys/parallel.hpp"

namespace handoff::judge {

unsigned jobs_for(const Options& options, const TestSettings& settings,
                  const sys::Sandbox& sandbox) {
  if (options.jobs > 0) return options.jobs;
  const bool shares_ports = !sandbox.has_private_network();
  const bool compiles = runners::runner_of(settings).compiles || !settings.build.empty();
  return shares_ports || compiles ? 1 : sys::usable_cores();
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
