#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace handoff::syntax {

/// Something that other code can refer to: a function, a type, a constant.
struct Symbol {
  std::string name;       ///< with its classes: "Cache.get"
  std::string signature;  ///< on one line; for a constant, the whole definition
  std::string body;       ///< empty for a class, whose members are symbols themselves
};

/// Whether the file's ending is that of a language that we can parse.
bool is_source(std::string_view path);

/// In the order of the file. Code that does not parse gives what can still be made out.
std::vector<Symbol> symbols_in(std::string_view path, std::string_view source);

}  // namespace handoff::syntax
