#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/text.hpp"

/// Test ids and selectors share one form: `location::name`, where the name may be left out.
namespace handoff {

std::string location_of(std::string_view selector);
std::string name_of(std::string_view selector);
/// `a.py::test_x` for `a.py::test_x[1]`.
std::string without_case(std::string_view id);
Strings locations_of(std::span<const std::string> selectors);
std::string normalize_selector(std::string_view selector);

/// Whether `selector` names `id`, or a folder, file, class or parametrized test that holds it.
/// `separators` are the characters besides "::" that nest names in the framework: "/" in Go.
/// A selector that ends in "::" names a location without the folders below it.
bool selects(std::string_view selector, std::string_view id, std::string_view separators = {});

/// Some tests, or with no selectors every test that the runner finds.
struct Selection {
  Strings selectors;

  [[nodiscard]] bool everything() const { return selectors.empty() || has(selectors, "."); }
  [[nodiscard]] bool includes(std::string_view id, std::string_view separators = {}) const;
  /// Whether a selected test may lie in `location`, a file or a folder.
  [[nodiscard]] bool reaches(std::string_view location) const;
};

}  // namespace handoff
