#include "campaign/engines.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "campaign/slurm.hpp"
#include "sys/error.hpp"
#include "sys/parallel.hpp"
#include "sys/signals.hpp"

namespace handoff::campaign {
namespace {

constexpr int most_submissions = 3;
constexpr int most_silences = 20;
constexpr Seconds first_pause{1};
constexpr Seconds longest_pause{30};

std::vector<const Cell*> unfinished(const Matrix& matrix) {
  std::vector<const Cell*> cells;
  for (const auto& cell : matrix.cells()) {
    if (matrix.state_of(cell).status != CellStatus::valid) cells.push_back(&cell);
  }
  return cells;
}

void pause(Seconds time) {
  for (const auto until = std::chrono::steady_clock::now() + time;
       std::chrono::steady_clock::now() < until;) {
    sys::throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

/// Keeps every open cell in the queue, until it has an ending of its own.
class Submitter {
 public:
  Submitter(const Matrix& matrix, Slurm& slurm)
      : matrix_(&matrix), slurm_(&slurm), open_(unfinished(matrix)) {
    standing_.total = matrix.cells().size();
    standing_.valid = standing_.total - open_.size();
    for (const auto* cell : open_) earlier_attempts_[cell->place] = matrix.last_attempt(*cell);
  }

  /// False once nothing is left to wait for.
  bool look(const std::set<Path>& queued) {
    std::erase_if(open_,
                  [&](const Cell* cell) { return !queued.contains(cell->place) && settle(*cell); });
    std::vector<Path> wanted;
    for (const auto* cell : open_) {
      if (queued.contains(cell->place)) {
        submissions_.try_emplace(cell->place, 1);
      } else {
        wanted.push_back(cell->place);
      }
    }
    if (matrix_->ledger().is_spent()) wanted.clear();
    const std::size_t taken = slurm_->submit(wanted);
    for (const auto& place : std::span(wanted).first(taken)) ++submissions_[place];
    standing_.running =
        static_cast<std::size_t>(std::ranges::count_if(
            open_, [&](const Cell* cell) { return queued.contains(cell->place); })) +
        taken;
    standing_.spent = matrix_->ledger().total();
    return standing_.running > 0 || !wanted.empty();
  }

  [[nodiscard]] const Standing& standing() const { return standing_; }

 private:
  /// For a cell that is not in the queue. One whose job was killed has no ending.
  bool settle(const Cell& cell) {
    if (!submissions_.contains(cell.place)) return false;
    const CellState state = matrix_->state_of(cell);
    const bool has_ended =
        state.has_ended && matrix_->last_attempt(cell) != earlier_attempts_.at(cell.place);
    if (state.status != CellStatus::valid && !has_ended &&
        submissions_.at(cell.place) < most_submissions)
      return false;
    ++(state.status == CellStatus::valid ? standing_.valid : standing_.invalid);
    return true;
  }

  const Matrix* matrix_;
  Slurm* slurm_;
  std::vector<const Cell*> open_;
  std::map<Path, int> submissions_;
  std::map<Path, fs::file_time_type> earlier_attempts_;
  Standing standing_;
};

void follow(Slurm& slurm, Submitter& submitter, bool wait, const Watcher& watcher) {
  Seconds interval = first_pause;
  for (int silences = 0;; interval = std::min(longest_pause, interval * 1.05)) {
    if (const auto queued = slurm.queued()) {
      silences = 0;
      const bool goes_on = submitter.look(*queued);
      watcher(submitter.standing());
      if (!goes_on || !wait) return;
    } else if (++silences == most_silences || submitter.standing().running == 0) {
      throw EnvironmentError("Slurm's controller does not answer",
                             "Jobs that it has go on. Run this again to follow them.");
    }
    pause(interval);
  }
}

}  // namespace

void run_locally(const Matrix& matrix, const Watcher& watcher) {
  const std::vector<const Cell*> open = unfinished(matrix);
  Standing standing{.valid = matrix.cells().size() - open.size(), .total = matrix.cells().size()};
  std::mutex mutex;
  const auto update = [&](const std::function<void()>& change) {
    const std::scoped_lock lock(mutex);
    change();
    standing.spent = matrix.ledger().total();
    watcher(standing);
  };
  const unsigned jobs = matrix.campaign().jobs;
  sys::parallel_for(open.size(), jobs > 0 ? jobs : sys::usable_cores(), [&](std::size_t index) {
    if (matrix.ledger().is_spent()) return;
    update([&] { ++standing.running; });
    matrix.run(*open[index]);
    const bool is_valid = matrix.state_of(*open[index]).status == CellStatus::valid;
    update([&] {
      --standing.running;
      ++(is_valid ? standing.valid : standing.invalid);
    });
  });
}

Strings run_on_slurm(const Matrix& matrix, bool wait, const Watcher& watcher) {
  Slurm slurm(matrix);
  Submitter submitter(matrix, slurm);
  try {
    follow(slurm, submitter, wait, watcher);
  } catch (const Interrupted&) {
    // Our own way of running a command refuses once a signal has come.
    if (sys::caught_signal() == SIGINT) (void)!std::system(slurm.cancel_command().c_str());
    throw;
  }
  const Standing& standing = submitter.standing();
  if (standing.running > 0) {
    Strings notes{"Slurm has " + counted(standing.running, "run") +
                  ". Run this again to follow them, or end them with: " + slurm.cancel_command()};
    if (const std::size_t left =
            standing.total - standing.valid - standing.invalid - standing.running;
        left > 0)
      notes.push_back("Not yet submitted: " + counted(left, "run") + ". Run this again later.");
    return notes;
  }
  return standing.invalid > 0 ? Strings{"The jobs' logs are in " + slurm.logs().string() + "."}
                              : Strings{};
}

}  // namespace handoff::campaign
