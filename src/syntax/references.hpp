#pragma once

#include <set>
#include <string>
#include <string_view>

#include "core/text.hpp"

namespace handoff::syntax {

/// What a file takes from other files. Imports that exist only for a type checker are left out.
struct References {
  /// Modules, with slashes for dots. One that is relative to the file starts with "./" or "../".
  /// In Rust, each name that stands in a path.
  Strings imports;
  std::set<std::string> names;    ///< that may be another file's top-level definitions
  std::set<std::string> foreign;  ///< those of them that are imported or qualified
  std::set<std::string> words;    ///< every identifier, those of methods too
};

References references_in(std::string_view path, std::string_view source);

}  // namespace handoff::syntax
