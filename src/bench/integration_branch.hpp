#pragma once

#include <functional>
#include <string>

#include "judge/judge.hpp"
#include "judge/protection.hpp"
#include "record/journal.hpp"

namespace handoff::bench {

/// The integrated line of a run: its one merge gate, and its checkpoints. Whatever the journal
/// already has is replayed from there, in order, and not done again.
class IntegrationBranch {
 public:
  struct Parts {
    git::Store store;
    CommitId base;
    Graph graph;
    Strings suite;
    judge::Judge* judge;
    judge::Protection protection;
    record::Journal* journal;
  };

  explicit IntegrationBranch(Parts parts) : parts_(std::move(parts)), head_(parts_.base) {}

  [[nodiscard]] const CommitId& head() const { return head_; }
  [[nodiscard]] const git::Store& store() const { return parts_.store; }
  /// Those so far, in order.
  [[nodiscard]] const std::vector<Integration>& integrations() const { return integrations_; }

  /// What the merge gate makes of an artifact. Nothing moves until that is `settle`d.
  [[nodiscard]] Integration consider(const Artifact& artifact, const Strings& scope) const;
  Integration settle(Integration integration);
  Integration integrate(const Artifact& artifact, const Strings& scope) {
    return settle(consider(artifact, scope));
  }

  /// Judges every handoff at the head. It counts toward T.
  TestReport checkpoint(const std::string& label);
  /// Judges some tests on any commit, for a gate or a prompt.
  TestReport probe(const std::string& label, const CommitId& commit, const Strings& selectors);
  /// The last checkpoint, and the suite.
  void finish();
  /// Between the first rounds of specialists who all started from the base. Nothing unless two or
  /// more changed something, within their scope, and those merge.
  [[nodiscard]] std::optional<Strings> interference() const;

 private:
  TestReport judged(const std::string& kind, const std::string& label, const CommitId& commit,
                    const std::function<TestReport(const TreeId& tree)>& ask);

  Parts parts_;
  CommitId head_;
  std::vector<Integration> integrations_;
  std::size_t judgements_ = 0;
};

}  // namespace handoff::bench
