#include "judge/chance.hpp"

#include <algorithm>
#include <ranges>

#include "judge/advice.hpp"

namespace handoff::judge {
namespace {

bool speaks_of_a_full_disk(const TestReport& report) {
  return a_failure_mentions(
      report, {"o space left on device", "isk quota exceeded", "disk is full", "ENOSPC"});
}

/// A test's own files are gone by now, and may have left this much room on a disk that was full.
bool is_nearly_full(const Path& folder) { return sys::free_bytes(folder) < 1U << 30U; }

}  // namespace

bool has_timeout(const TestReport& report) {
  const auto timed_out = [](const auto& each) { return each.outcome == Outcome::timed_out; };
  return std::ranges::any_of(report.faults(), timed_out) ||
         std::ranges::any_of(report.tests() | std::views::values, timed_out);
}

bool owes_to_chance(const TestReport& report, const runners::RunContext& context) {
  return context.killed || context.disturbed || has_timeout(report) ||
         speaks_of_a_full_disk(report) ||
         (report.has_failure() && is_nearly_full(context.tree.host)) ||
         a_failure_mentions(report,
                            {"MemoryError", "annot allocate memory", "oo many open files"}) ||
         // The time of a file of the tree is no input, and to touch it is the cure for these.
         a_failure_mentions(report, {"mtime", "ModTime", "newer than", "older than"});
}

void require_room(const TestReport& report, const Path& folder) {
  if (report.has_failure() && (sys::free_bytes(folder) < 64U << 10U ||
                               (speaks_of_a_full_disk(report) && is_nearly_full(folder)))) {
    throw EnvironmentError("tests failed for want of room on the disk of " + folder.string(),
                           "Make room, as `handoff cache clear` does, or set HANDOFF_CACHE_DIR.");
  }
}

}  // namespace handoff::judge
