#include "projects/open_repository.hpp"

#include "config/config.hpp"
#include "projects/letter_case.hpp"
#include "sys/error.hpp"

namespace handoff::projects {

OpenRepository::OpenRepository(Path config_file)
    : config_file_(std::move(config_file)), repository_(".", scratch_.path()) {
  const Path& root = repository_.root();
  if (root.empty())
    throw UsageError("this repository has no working tree", "Run this in a checkout of it.");
  for (Path folder = fs::current_path();
       config_file_.empty() && folder != root && sys::is_inside(folder, root);
       folder = folder.parent_path()) {
    if (const auto misplaced = config::find_in(folder)) {
      throw UsageError(
          misplaced->string() + " is not at the repository's root",
          "Move it there, or name it with --config. Either way, its paths start at the root.");
    }
  }
}

Config OpenRepository::config() const {
  if (!config_file_.empty()) return config::load(config_file_);
  const auto file = config::find_in(repository_.root());
  return file ? config::load(file->lexically_proximate(fs::current_path())) : Config{};
}

Config OpenRepository::config_for(const TreeId& tree) const {
  Config found = config();
  match_letter_case(found, repository_.store(), {tree});
  return found;
}

}  // namespace handoff::projects
