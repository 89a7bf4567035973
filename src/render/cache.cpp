#include "render/cache.hpp"

#include <fmt/format.h>

#include "record/json_parts.hpp"

namespace handoff::render {
namespace {

double megabytes(std::uintmax_t bytes) { return static_cast<double>(bytes) / (1U << 20U); }

}  // namespace

Page cache_page(const judge::CacheState& state) {
  Page page;
  page.line({{state.folder.string(), Tone::faint}});
  page.gap();
  for (const auto& part : state.parts) {
    const std::string limit =
        part.name == "answers" ? fmt::format(" of {:.0f}", megabytes(state.answers_limit)) : "";
    page.line({fmt::format("{:<13}{:>7}{:>9.1f} MB{}", part.name, part.entries,
                           megabytes(part.bytes), limit)});
  }
  return page;
}

std::string cache_json(const judge::CacheState& state) {
  Json fields{{"folder", state.folder.string()}};
  for (const auto& part : state.parts)
    fields[part.name] = {{"entries", part.entries}, {"bytes", part.bytes}};
  fields["answers"]["limit"] = state.answers_limit;
  return record::document(fields);
}

}  // namespace handoff::render
