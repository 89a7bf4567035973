#pragma once

#include <string>

#include "config/request_list.hpp"
#include "core/chain_result.hpp"
#include "render/page.hpp"
#include "sys/files.hpp"

namespace handoff::render {

/// ● passed, ◐ passed after a repair, ○ failed.
Span mark_of(const StepResult& step);

Page requests_page(const config::RequestList& list);
std::string requests_json(const config::RequestList& list);
Page chain_page(const ChainResult& result, const Path& folder);

}  // namespace handoff::render
