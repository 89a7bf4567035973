#pragma once

#include <map>
#include <string>

#include "bench/stage.hpp"

namespace handoff::bench {

/// The harness's own voice in `async-verified`: it tells specialists which handoffs they have to
/// mend.
class Verifier {
 public:
  explicit Verifier(Stage& stage) : stage_(&stage) {}

  void note(const Artifact& artifact) { last_seen_[artifact.turn.unit] = artifact.start; }
  /// Starts a repair round for each specialist who answers for an open handoff and can act on it
  /// now.
  void send_notices(const TestReport& checkers);

 private:
  [[nodiscard]] std::string responsible_for(const Handoff& handoff,
                                            const TestReport& checkers) const;

  Stage* stage_;
  std::map<std::string, CommitId> last_seen_;  ///< the commit that each one last built on
};

}  // namespace handoff::bench
