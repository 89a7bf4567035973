#include "record/masking.hpp"

#include "core/secrets.hpp"
#include "sys/json.hpp"

namespace handoff::record {
namespace {

/// A record is of no use without these, even if some variable has one for its value.
bool names_an_object(const std::string& text) {
  return (text.size() == 40 || text.size() == 64) &&
         text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

/// Whether it found anything to mask.
bool mask_strings(Json& value) {
  if (auto* text = value.get_ptr<std::string*>(); text != nullptr && !names_an_object(*text)) {
    std::string masked = known_secrets().mask(*text);
    text->swap(masked);
    return masked != *text;
  }
  if (!value.is_structured()) return false;
  bool found = false;
  for (auto& each : value) found = mask_strings(each) || found;
  return found;
}

}  // namespace

std::string masked_json(const std::string& text) {
  if (known_secrets().empty()) return text;
  Json value = parse_object(text);
  if (!mask_strings(value)) return text;
  return dump(value, text.starts_with("{\n") ? 2 : -1) + (text.ends_with('\n') ? "\n" : "");
}

}  // namespace handoff::record
