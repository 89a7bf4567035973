#pragma once

#include <optional>
#include <vector>

#include "discover/proof.hpp"
#include "discover/soundness.hpp"

namespace handoff::discover {

struct AuditRequest {
  Path config;  ///< empty: the repository's own
  judge::Options options;
  Seconds budget{};  ///< for the search for suggestions; the verdicts take what they take
  Progress progress;
};

struct AuditResult {
  std::vector<Proof> proofs;
  std::optional<Soundness> task;
  Strings notes;
  int test_runs = 0;

  [[nodiscard]] std::size_t proven() const;
  [[nodiscard]] bool holds() const { return proven() == proofs.size() && (!task || task->holds()); }
};

/// Audits a task if the configuration is one, and otherwise the working tree.
AuditResult audit(const AuditRequest& request);

}  // namespace handoff::discover
