#pragma once

#include <string>
#include <vector>

#include "core/settings.hpp"

namespace handoff::config {

struct RequestList {
  std::string context;            ///< all the text outside the list
  std::vector<Request> requests;  ///< with their numbers for ids
};

/// Reads a Markdown list: each item that is not nested in another, or ticked, is a request.
RequestList parse_request_list(const std::string& text, const std::string& origin);

}  // namespace handoff::config
