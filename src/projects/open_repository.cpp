#include "projects/open_repository.hpp"

#include "config/config.hpp"
#include "projects/letter_case.hpp"
#include "sys/error.hpp"

namespace handoff::projects {

namespace {

std::optional<std::string> config_of(const git::Store& store, const TreeId& tree) {
  if (auto text = store.read(tree, std::string(config::file_name))) return text;
  for (const auto& name :
       split(store.output({"ls-tree", "-z", "--name-only", "--full-tree", tree}), '\0')) {
    if (lower_case(name) == config::file_name) return store.read(tree, name);
  }
  return std::nullopt;
}

}  // namespace

OpenRepository::OpenRepository(const Path& config_file, const std::string& trust)
    : repository_(".", scratch_.path()) {
  const git::Store& store = repository_.store();
  const Path& root = repository_.root();
  if (root.empty())
    throw UsageError("this repository has no working tree", "Run this in a checkout of it.");
  if (!trust.empty()) trusted_tree_ = store.tree_of(store.commit_of(trust));

  for (Path folder = fs::current_path();
       config_file.empty() && folder != root && sys::is_inside(folder, root);
       folder = folder.parent_path()) {
    if (const auto misplaced = config::find_in(folder)) {
      throw UsageError(
          misplaced->string() + " is not at the repository's root",
          "Move it there, or name it with --config. Either way, its paths start at the root.");
    }
  }
  const std::string name(config::file_name);
  const auto trusted = trust.empty() ? std::nullopt : config_of(store, trusted_tree_);
  if (!config_file.empty()) {
    config_ = config::load(config_file);
  } else if (trusted) {
    config_ = config::parse(*trusted, trust + ":" + name, root);
  } else if (const auto file = config::find_in(root)) {
    config_ = config::load(file->lexically_proximate(fs::current_path()));
  }
}

Config OpenRepository::config_for(const std::vector<TreeId>& trees) const {
  Config config = config_;
  // What a change adds must not alter what the trusted configuration means.
  match_letter_case(config, repository_.store(),
                    trusted_tree_.empty() ? trees : std::vector{trusted_tree_});
  return config;
}

}  // namespace handoff::projects
