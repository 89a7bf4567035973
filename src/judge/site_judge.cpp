#include "judge/site_judge.hpp"

#include "judge/trial.hpp"
#include "runners/workbench.hpp"

namespace handoff::judge {

TestReport SiteJudge::ask(const Question& question) {
  if (question.fresh || question.test_limit || question.process_limit || !remembers_)
    return answer(question);
  std::shared_future<TestReport> known;
  {
    const std::scoped_lock lock(mutex_);
    auto& slot = answers_[{question.tree, question.selection.selectors}];
    // Deferred: the first thread to want the answer finds it, and the others wait for that one.
    if (!slot.valid())
      slot = std::async(std::launch::deferred, [this, question] { return answer(question); });
    known = slot;
  }
  return known.get();
}

TestReport SiteJudge::answer(const Question& question) {
  try {
    return try_once(question, false).report;
  } catch (const runners::RunnerUnavailable&) {
    std::unique_lock lock(mutex_);
    const std::optional<Question> control = control_;
    lock.unlock();
    if (!control || control->tree == question.tree) throw;
    try_once(*control, false);
  }
  // The runner still starts on another tree. If it fails here again, this tree is the cause.
  try {
    return try_once(question, false).report;
  } catch (const runners::RunnerUnavailable& error) {
    TestReport report;
    report.add_fault({".", Outcome::unloadable, error.what()});
    return report;
  }
}

Trial SiteJudge::try_once(const Question& question, bool traced) {
  Trial trial = hold_trial(site_, question, traced);
  const std::scoped_lock lock(mutex_);
  test_runs_ += trial.test_runs;
  ++trials_[question.selection.selectors];
  append(notes_, trial.notes);
  notes_ = distinct(notes_);
  if (!control_ && trial.test_runs > 0) control_ = question;
  return trial;
}

int SiteJudge::test_runs() const {
  const std::scoped_lock lock(mutex_);
  return test_runs_;
}

int SiteJudge::runs_of(const Selection& selection) const {
  const std::scoped_lock lock(mutex_);
  return trials_.contains(selection.selectors) ? trials_.at(selection.selectors) : 0;
}

Strings SiteJudge::notes() const {
  const std::scoped_lock lock(mutex_);
  return notes_;
}

}  // namespace handoff::judge
