#include "discover/opened.hpp"

#include <algorithm>

#include "config/config.hpp"
#include "core/paths.hpp"
#include "judge/repository_environment.hpp"
#include "projects/detection.hpp"
#include "runners/runner.hpp"
#include "snapshot/working_tree.hpp"

namespace handoff::discover {

Opened::Opened(const Path& file, May may) : file_(file) {
  git::require_git();
  const bool is_new = may == May::be_absent && !file.empty() && !sys::path_exists(file);
  const Path nearest = file.empty() ? config::find_in(".").value_or("").lexically_normal() : file;
  if (!nearest.empty() && !is_new) config_ = config::load(nearest);
  if (config_.task) {
    file_ = nearest;
    return;
  }
  project_ = std::make_unique<projects::OpenRepository>(is_new ? "" : file, "");
  if (!is_new) config_ = project_->config();
  if (file_.empty()) {
    const Path& root = repository().root();
    file_ = config::find_in(root)
                .value_or(root / config::file_name)
                .lexically_proximate(fs::current_path());
  }
}

TestSettings Opened::detect_settings() const {
  return fitted_to_tree(config_, repository().store(), snapshot::working_tree(repository(), {}));
}

TestSettings fitted_to_tree(const Config& config, const git::Store& store, const TreeId& tree) {
  TestSettings settings = projects::complete_settings(config, store, tree);
  const Strings paths = git::paths_of(store.list(tree));
  const bool has_source_folder =
      !has(paths, "src/__init__.py") &&
      std::ranges::any_of(paths, [](const auto& path) { return covers("src/**/*.py", path); });
  if (has_source_folder && runners::is_python(settings))
    settings.env.try_emplace("PYTHONPATH", "src");
  return settings;
}

}  // namespace handoff::discover
