#pragma once

#include <string>

#include "discover/subject.hpp"

namespace handoff::discover {

/// Whether a task is fit for a benchmark.
struct Soundness {
  bool reference_passes = false;
  bool base_fails = false;
  bool paths_suffice = false;  ///< the reference's files within the staffed units solve it
  Strings problems;
  Strings closed_at_base;  ///< handoffs that an idle agent would get for nothing

  [[nodiscard]] bool holds() const { return problems.empty(); }
};

/// Judges the subject's solved tree, `base`, and what the units can make of `base`, as `run` would.
Soundness check_task(const Subject& subject, const TreeId& base, const Graph& graph,
                     const Strings& suite);

}  // namespace handoff::discover
