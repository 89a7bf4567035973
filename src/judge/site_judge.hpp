#pragma once

#include <future>
#include <map>
#include <mutex>
#include <optional>

#include "judge/judge.hpp"
#include "judge/site.hpp"
#include "judge/trial.hpp"

namespace handoff::judge {

/// The real judge. It runs tests at a site, and never asks a question that it has already answered.
class SiteJudge final : public Judge {
 public:
  SiteJudge(Site site, const Options& options)
      : site_(std::move(site)), remembers_(options.cache), notes_(site_.notes) {}

  TestReport ask(const Question& question) override;
  /// Always runs the tests. Tracing slows them and may disturb them, so it gives no verdict.
  Trial trace(const Question& question) { return try_once(question, true); }
  [[nodiscard]] int test_runs() const override;
  [[nodiscard]] Strings notes() const override;
  /// How often this selection has really been run, on any tree.
  [[nodiscard]] int runs_of(const Selection& selection) const;
  [[nodiscard]] const Site& site() const { return site_; }

 private:
  TestReport answer(const Question& question);
  Trial try_once(const Question& question, bool traced);

  Site site_;
  bool remembers_;

  mutable std::mutex mutex_;
  /// By tree and ordered selection: a test can pass in one company and fail in another.
  std::map<std::pair<std::string, Strings>, std::shared_future<TestReport>> answers_;
  std::optional<Question> control_;  ///< one for which the runner did start
  Strings notes_;
  std::map<Strings, int> trials_;
  int test_runs_ = 0;
};

}  // namespace handoff::judge
