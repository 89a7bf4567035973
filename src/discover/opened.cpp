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
  project_ = std::make_unique<projects::OpenRepository>(is_new ? "" : file);
  if (!is_new) config_ = project_->config();
  if (file_.empty()) {
    const Path& root = repository().root();
    file_ = config::find_in(root)
                .value_or(root / config::file_name)
                .lexically_proximate(fs::current_path());
  }
}

TestSettings Opened::detect_settings() const {
  return projects::fitted_settings(config_, repository().store(),
                                   snapshot::working_tree(repository(), {}));
}

}  // namespace handoff::discover
