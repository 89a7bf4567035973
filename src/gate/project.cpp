#include "gate/project.hpp"

#include "config/config.hpp"
#include "sys/error.hpp"

namespace handoff::gate {

Project::Project(const Path& config_file, const std::string& trust)
    : repository_(".", scratch_.path()) {
  const git::Store& store = repository_.store();
  const Path& root = repository_.root();
  if (root.empty())
    throw UsageError("this repository has no working tree", "Run this in a checkout of it.");
  if (!trust.empty()) trusted_tree_ = store.tree_of(store.commit_of(trust));

  const std::string name(config::file_name);
  const auto trusted = trust.empty() ? std::nullopt : store.read(trusted_tree_, name);
  if (!config_file.empty()) {
    config_ = config::load(config_file);
  } else if (trusted) {
    config_ = config::parse(*trusted, trust + ":" + name, root);
  } else if (const auto file = config::find_in(root)) {
    config_ = config::load(file->lexically_proximate(fs::current_path()));
  }
}

}  // namespace handoff::gate
