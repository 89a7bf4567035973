#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "syntax/language.hpp"

namespace handoff::syntax {

/// Something that other code can refer to: a function, a type, a constant.
struct Symbol {
  std::string name;       ///< with its classes: "Cache.get"
  std::string signature;  ///< on one line; for a constant, the whole definition
  std::string body;       ///< empty for a class, whose members are symbols themselves
};

/// In the order of the file. Code that does not parse gives what can still be made out.
std::vector<Symbol> symbols_in(std::string_view path, std::string_view source);

}  // namespace handoff::syntax
