#pragma once

#include <functional>
#include <optional>

#include "bench/run.hpp"
#include "judge/local_judge.hpp"
#include "record/journal.hpp"
#include "record/run_folder.hpp"
#include "tasks/source.hpp"

/// What runs and chains do alike each time that they are started or resumed.
namespace handoff::bench {

/// Takes the run's folder for this process, and gives it back as it was if nothing gets recorded.
class FolderClaim {
 public:
  FolderClaim(record::RunFolder folder, bool resume);
  FolderClaim(const FolderClaim&) = delete;
  FolderClaim& operator=(const FolderClaim&) = delete;
  ~FolderClaim();

  /// What is recorded so far.
  [[nodiscard]] History history() const;

 private:
  record::RunFolder folder_;
  bool existed_;
  std::optional<sys::FileLock> lock_;
};

/// Of all that a score depends on, less the paths at which this machine keeps it.
std::string fingerprint(Config config, const tasks::TaskSource& source,
                        const agents::Prompts& prompts);

/// Throws UsageError unless a run is resumed as it was started.
void require_same_run(const RunStarted& was, const RunStarted& is);
void require_same_sandbox(const History& earlier, const judge::TestEnvironment& environment);

/// The task's environment, which hides the task, its source and the run, and if they go through the
/// gateway the keys.
judge::TestEnvironment environment_of_task(const RunRequest& request,
                                           const tasks::TaskSource& source, bool uses_gateway,
                                           const Path& scratch);

/// What `play` returns, or an invalid ending if the infrastructure fails meanwhile.
RunEnded ending_of(const std::function<RunEnded()>& play, const judge::Judge& judge);

}  // namespace handoff::bench
