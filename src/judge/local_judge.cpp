#include "judge/local_judge.hpp"

#include "judge/env_files.hpp"
#include "runners/run_context.hpp"

namespace handoff::judge {
namespace {

/// About 40 MB. An answer that has to leave is still in the cache, or else is found again.
constexpr std::size_t most_results_held = 150'000;

}  // namespace

LocalJudge::LocalJudge(TestEnvironment environment, const Options& options)
    : environment_(std::move(environment)),
      reuses_(options.cache),
      cache_(environment_),
      notes_(environment_.notes) {
  environment_.settings.incremental = environment_.settings.incremental && reuses_;
  learn_secrets(environment_);
}

TestReport LocalJudge::ask(const Question& question) {
  if (question.test_limit || question.process_limit) return answer(question).report;
  if (question.fresh || !reuses_) {
    Trial trial = answer(question);
    reuses_ ? cache_.keep(question, trial) : cache_.compare(question, trial);
    return std::move(trial.report);
  }
  const std::string key = cache_.key_of(question);
  std::unique_lock lock(mutex_);
  const auto [slot, is_new] = answers_.try_emplace(key);
  // Deferred: the first thread to want the answer finds it, and the others wait for that one.
  if (is_new)
    slot->second = std::async(std::launch::deferred,
                              [this, asked = &question] { return recall_or_answer(*asked); });
  const std::shared_future<TestReport> known = slot->second;
  lock.unlock();
  TestReport report = known.get();
  if (is_new) make_room(key, report.tests().size() + 1);
  return report;
}

void LocalJudge::make_room(const std::string& key, std::size_t results) {
  const std::scoped_lock lock(mutex_);
  for (results_held_ += results; results_held_ > most_results_held && !sizes_.empty();
       sizes_.pop_front()) {
    answers_.erase(sizes_.front().first);
    results_held_ -= sizes_.front().second;
  }
  sizes_.emplace_back(key, results);
}

TestReport LocalJudge::recall_or_answer(const Question& question) {
  if (auto known = cache_.find(question)) {
    const std::scoped_lock lock(mutex_);
    append(notes_, known->notes);
    notes_ = distinct(notes_);
    recalled_.insert(question.tree);
    if (!control_ && !known->report.tests().empty()) control_ = question;
    return std::move(known->report);
  }
  Trial trial = answer(question);
  cache_.keep(question, trial);
  return std::move(trial.report);
}

Trial LocalJudge::answer(const Question& question) {
  // A worker's children share its hash seed and its addresses, so they are no independent repeats.
  const Start start = reuses_ && !question.fresh ? Start::warm : Start::cold;
  try {
    return try_once(question, start);
  } catch (const runners::RunnerUnavailable&) {
    std::unique_lock lock(mutex_);
    const std::optional<Question> control = control_;
    lock.unlock();
    if (!control || control->tree == question.tree) throw;
    try_once(*control, Start::cold);
  }
  // The runner still starts on another tree. If it fails here again, this tree is the cause.
  try {
    return try_once(question, Start::cold);
  } catch (const runners::RunnerUnavailable& error) {
    Trial trial;
    trial.report.add_fault({".", Outcome::unloadable, error.what()});
    return trial;
  }
}

Trial LocalJudge::try_once(const Question& question, Start start) {
  std::list<WorkerSlot> taken;
  std::unique_lock lock(mutex_);
  if (!idle_slots_.empty()) taken.splice(taken.end(), idle_slots_, idle_slots_.begin());
  lock.unlock();
  if (taken.empty()) {
    // With no sandbox to show it at the checkout's path, the folder at least has its name.
    const bool is_seen = environment_.sandbox.isolation == sys::Isolation::off;
    taken.push_back({snapshot::Snapshot::take(
        environment_.pool, is_seen ? environment_.views.back().path.filename() : Path())});
  }
  Trial trial = run_trial(environment_, taken.front(), question, start, [&](const Strings& inputs) {
    if (reuses_) cache_.expect(inputs);
  });

  lock.lock();
  idle_slots_.splice(idle_slots_.begin(), taken);
  test_runs_ += trial.test_runs;
  ++trials_[question.selection.selectors];
  append(notes_, trial.notes);
  notes_ = distinct(notes_);
  if (!control_ && trial.test_runs > 0) control_ = question;
  return trial;
}

int LocalJudge::test_runs() const {
  const std::scoped_lock lock(mutex_);
  return test_runs_;
}

int LocalJudge::runs_of(const Selection& selection) const {
  const std::scoped_lock lock(mutex_);
  return trials_.contains(selection.selectors) ? trials_.at(selection.selectors) : 0;
}

bool LocalJudge::has_recalled(const TreeId& tree) const {
  const std::scoped_lock lock(mutex_);
  return recalled_.contains(tree);
}

Strings LocalJudge::notes() const {
  const std::scoped_lock lock(mutex_);
  return notes_;
}

}  // namespace handoff::judge
