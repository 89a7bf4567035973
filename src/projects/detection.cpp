#include "projects/detection.hpp"

#include "runners/runner.hpp"

namespace handoff::projects {

TestSettings complete_settings(const Config& config, const git::Store& store, const TreeId& tree) {
  std::optional<Strings> files;
  const runners::TreeFiles project{
      [&]() -> const Strings& {
        return files ? *files : files.emplace(git::paths_of(*store.listing(tree)));
      },
      [&](const std::string& path) { return store.read(tree, path).value_or(""); }};
  return runners::complete(config.tests, project, config.graph.checkers());
}

}  // namespace handoff::projects
