#include "core/selector.hpp"

#include <algorithm>

#include "core/paths.hpp"

namespace handoff {

std::string location_of(std::string_view selector) {
  return std::string(selector.substr(0, selector.find("::")));
}

std::string name_of(std::string_view selector) {
  const std::size_t colons = selector.find("::");
  return colons == std::string_view::npos ? "" : std::string(selector.substr(colons + 2));
}

std::string without_case(std::string_view id) {
  return std::string(id.ends_with(']') ? id.substr(0, id.find('[', id.find("::"))) : id);
}

Strings locations_of(std::span<const std::string> selectors) {
  Strings locations;
  for (const auto& selector : selectors) locations.push_back(location_of(selector));
  return distinct(locations);
}

std::string normalize_selector(std::string_view selector) {
  const std::string name = name_of(selector);
  return normalize_path(trim(location_of(selector))) + (name.empty() ? "" : "::" + name);
}

bool selects(std::string_view selector, std::string_view id, std::string_view separators) {
  if (selector == "." || selector == id) return true;
  if (!id.starts_with(selector)) return false;
  if (selector.ends_with("::")) return true;
  const std::string_view rest = id.substr(selector.size());
  if (!contains(selector, "::")) return rest.starts_with("::") || rest.starts_with('/');

  // Inside a case's parameters nothing is a boundary.
  const std::string name = name_of(selector);
  if (std::ranges::count(name, '[') > std::ranges::count(name, ']')) return false;
  if (rest.starts_with('[')) return rest.ends_with(']') && !name.ends_with(']');
  return rest.starts_with("::") || contains(separators, rest.substr(0, 1));
}

bool Selection::includes(std::string_view id, std::string_view separators) const {
  return selectors.empty() || std::ranges::any_of(selectors, [&](const auto& selector) {
           return selects(selector, id, separators);
         });
}

bool Selection::reaches(std::string_view location) const {
  return selectors.empty() || std::ranges::any_of(selectors, [&](const auto& selector) {
           const std::string selected = location_of(selector);
           return is_within(location, selected) || is_within(selected, location);
         });
}

}  // namespace handoff
