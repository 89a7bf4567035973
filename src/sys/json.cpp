#include "sys/json.hpp"

namespace handoff {

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json parse_object(std::string_view text) {
  // Copying and printing a value recurse, so depth must be bounded where it is read.
  constexpr int depth_limit = 200;
  bool too_deep = false;
  const auto within_limit = [&](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    too_deep = too_deep || depth > depth_limit;
    return !too_deep;
  };
  Json value = Json::parse(text, within_limit, false);
  if (too_deep || !value.is_object()) return nullptr;
  return value;
}

const Json& member(const Json& object, std::string_view key) {
  static const Json absent;
  const auto found = object.find(std::string(key));
  return found == object.end() ? absent : *found;
}

std::optional<double> number_of(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

std::string text_of(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

std::vector<std::string> texts_of(const Json& object, std::string_view key) {
  std::vector<std::string> texts;
  for (const auto& item : member(object, key)) {
    if (item.is_string()) texts.push_back(item);
  }
  return texts;
}

}  // namespace handoff
