#pragma once

#include <functional>
#include <set>

#include "campaign/matrix.hpp"

namespace handoff::campaign {

/// A campaign's jobs. Slurm itself knows which they are, so any submitter can take over from any.
class Slurm {
 public:
  /// Throws EnvironmentError if Slurm's commands are not installed.
  explicit Slurm(const Matrix& matrix);

  /// The places of the cells that wait or run. Nothing if the controller did not answer.
  std::optional<std::set<Path>> queued();
  /// Submits as many of `places` as Slurm takes, in arrays. Returns how many that was.
  std::size_t submit(const std::vector<Path>& places);
  /// The shell command that cancels all of the campaign's jobs.
  [[nodiscard]] std::string cancel_command() const;
  [[nodiscard]] Path logs() const { return folder_ / "logs"; }

 private:
  /// Returns what sbatch said, if it refused.
  std::optional<std::string> submit_array(std::span<const Path> places);

  const Matrix* matrix_;
  Path folder_;
  std::string job_name_;
  std::size_t largest_array_ = 0;
  Strings live_arrays_;  ///< the ids of those that wait or run
};

/// The cell that an array's task is to run: the line of `batch` that SLURM_ARRAY_TASK_ID gives.
Path place_in_batch(const Path& batch);

}  // namespace handoff::campaign
