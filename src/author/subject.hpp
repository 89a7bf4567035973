#pragma once

#include <functional>
#include <memory>
#include <string>

#include "author/codebase.hpp"
#include "author/opened.hpp"
#include "core/progress.hpp"
#include "judge/site_judge.hpp"

namespace handoff::author {

/// A solved tree and a judge for it: a repository's working tree, or a task's reference.
class Subject {
 public:
  /// `opened` must outlive it. `config` may be a task's; its paths get their real letter case.
  Subject(const Opened& opened, Config& config, const judge::Options& options);

  [[nodiscard]] judge::SiteJudge& judge() const { return *judge_; }
  [[nodiscard]] const TestSettings& settings() const { return judge_->site().settings; }
  [[nodiscard]] const Codebase& codebase() const { return *codebase_; }
  [[nodiscard]] const std::string& tree() const { return codebase_->tree(); }
  /// Empty unless it is a task.
  [[nodiscard]] const std::string& base_tree() const { return base_tree_; }

 private:
  /// Returns the solved tree.
  std::string open_task(Config& config, const judge::Options& options);

  sys::ScratchFolder scratch_;
  std::unique_ptr<judge::SiteJudge> judge_;
  std::unique_ptr<Codebase> codebase_;
  std::string base_tree_;
};

}  // namespace handoff::author
