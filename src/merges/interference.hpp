#pragma once

#include <functional>
#include <string>

#include "core/object_id.hpp"
#include "core/outcome.hpp"
#include "core/selector.hpp"

namespace handoff::merges {

/// Runs tests on a tree, with the one set of test files that serves the whole measurement.
using Measure =
    std::function<TestReport(const TreeId& tree, const Selection& selection, bool fresh)>;

/// STALE's interference: the tests that fail on `merged` and on none of `parts`. Each is repeated
/// on all of those trees, and one that does not keep to that pattern is left out.
Strings interference(const Measure& measure, const Strings& suite, const TreeId& merged,
                     const std::vector<TreeId>& parts);

}  // namespace handoff::merges
