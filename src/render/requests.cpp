#include "record/json_parts.hpp"
#include "render/chain.hpp"

namespace handoff::render {

Page requests_page(const config::RequestList& list) {
  Page page;
  const auto add = [&](const std::string& title, const std::string& text) {
    page.gap();
    page.line({{title, Tone::strong}});
    page.verbatim(text, 2);
  };
  if (!list.context.empty()) add("With every request", list.context);
  for (const auto& request : list.requests) add("Request " + request.id, request.instruction);
  return page;
}

std::string requests_json(const config::RequestList& list) {
  return record::document({{"context", or_null(list.context)},
                           {"steps", record::array_of(list.requests, [](const Request& each) {
                              return Json{{"id", each.id}, {"instruction", each.instruction}};
                            })}});
}

}  // namespace handoff::render
