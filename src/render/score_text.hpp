#pragma once

#include "core/finding.hpp"
#include "core/run_result.hpp"
#include "render/page.hpp"

/// The parts of a page that commands share.
namespace handoff::render {

/// ● closed, ◐ open with a side that works alone, ○ open.
Span mark_of(const HandoffState& state);

/// Calls, tokens and cost.
std::string spent(const Spending& spending);

void list_failures(Page& page, const std::vector<TestResult>& failing, std::size_t most);
/// Each kind under its heading: with their failures if they refuse, and otherwise by name.
void list_findings(Page& page, const Findings& findings);
void list_notes(Page& page, const Strings& notes);

/// The checkpoints, and each handoff's way through them.
void draw_trajectories(Page& page, const Score& score);
/// A few of them, those first that lie nearest to a change.
void explain_open_handoffs(Page& page, const Score& score, const Strings& changed_units = {});
void explain_suite(Page& page, const Score& score);
/// What was overridden or noted, and then the figures.
void summarize(Page& page, const Score& score);

}  // namespace handoff::render
