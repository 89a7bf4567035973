#pragma once

#include <string>
#include <vector>

#include "core/text.hpp"

namespace handoff::render {

/// With nothing in it that Markdown would act on: no markup, no HTML, no link, no mention.
std::string as_markdown(const std::string& text);
std::string markdown_table(const Strings& headings, const std::vector<Strings>& rows);
/// A code block that nothing in `text` can end.
std::string markdown_block(const std::string& text);

}  // namespace handoff::render
