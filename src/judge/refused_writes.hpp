#pragma once

#include "core/outcome.hpp"
#include "runners/run_context.hpp"

/// A write that the user's own command could have made, and that a guarded sandbox refused, is no
/// fault of the tree.
namespace handoff::judge {

/// The paths on those lines of `text` that say that permission was denied.
Strings denied_paths(const std::string& text);

/// Throws if a failure's `text` shows such a write as its cause.
void require_no_refusal(const std::string& text, const runners::RunContext& context);
/// The same for each failure, and for a refusal that was observed in a run that failed. One in a
/// tool's own folder, which no failure mentions, only gives a note.
Strings require_no_refusal(const TestReport& report, const runners::RunContext& context);

}  // namespace handoff::judge
