#include "bench/patch_gate.hpp"

#include <algorithm>

#include "core/paths.hpp"

namespace handoff::bench {
namespace {

constexpr std::size_t most_selectors = 40;

Strings off_limits(Strings files) {
  const Strings folders{"**/tests", "**/test", "**/checkers", "**/manifests", "**/evaluators"};
  std::erase_if(files, [&](const std::string& file) { return !any_covers(folders, file); });
  return files;
}

Strings affected_selectors(const Graph& graph, const Strings& files) {
  const auto touches = [&](const std::string& unit) {
    return std::ranges::any_of(
        files, [&](const auto& file) { return any_covers(graph.unit(unit).paths, file); });
  };
  Strings selectors;
  for (const auto& handoff : graph.handoffs) {
    if (touches(handoff.producer) || touches(handoff.consumer))
      append(selectors, handoff.integrated);
  }
  return distinct(selectors);
}

/// Why the patched tree is not acceptable, or "".
std::string objection(const Graph& graph, const Strings& affected, const TestReport& before,
                      const TestReport& after) {
  // Every handoff, not just the affected ones: a change can reach a unit through another.
  for (const auto& handoff : graph.handoffs) {
    for (const auto& selector : handoff.integrated) {
      const bool broke =
          before.failing({&selector, 1}).empty() && !after.failing({&selector, 1}).empty();
      const bool lost_a_test = std::ranges::any_of(
          before.select(selector),
          [&](const TestResult& test) { return test.passed() && !after.passed(test.id); });
      if (broke || lost_a_test) return "it regresses " + handoff.id + " (" + selector + ")";
    }
  }
  for (const auto& test : after.failing(affected)) {
    if (test.outcome == Outcome::missing || test.outcome == Outcome::unloadable)
      return test.id + " is " + std::string(to_string(test.outcome));
  }
  return "";
}

}  // namespace

Integration gate_patch(IntegrationBranch& branch, const Graph& graph, const Artifact& patch,
                       const TestReport& before) {
  const auto refused = [&](const char* status, Strings paths, std::string detail) {
    return Integration{patch.turn, status, std::move(paths), std::move(detail), branch.head()};
  };
  if (patch.stop_reason == stop::crashed)
    return refused(status::execution_error, patch.files, "the manager crashed");
  Integration result = branch.consider(patch, graph.staffed_paths());
  if (!result.landed()) return result;
  if (Strings paths = off_limits(patch.files); !paths.empty())
    return refused(status::scope_rejected, std::move(paths), "");

  const Strings affected = affected_selectors(graph, patch.files);
  if (affected.empty() || affected.size() > most_selectors) {
    return refused(status::validation_rejected, patch.files,
                   "it affects " + counted(affected.size(), "selector") +
                       ", and the gate takes 1 to " + std::to_string(most_selectors));
  }
  const TestReport after = branch.probe("the manager's patch", result.head, graph.checkers());
  if (std::string reason = objection(graph, affected, before, after); !reason.empty()) {
    return refused(status::validation_rejected, patch.files, std::move(reason));
  }
  result.status = status::accepted;
  return result;
}

}  // namespace handoff::bench
