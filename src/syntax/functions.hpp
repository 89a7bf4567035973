#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.hpp"

namespace handoff::syntax {

/// A function that a stub can stand in for.
struct Function {
  enum class Body : std::uint8_t {
    lines,       ///< below its heading
    same_line,   ///< Python's `def f(): return 1`
    expression,  ///< JavaScript's `x => x + 1`
  };

  std::string name;  ///< with its classes and enclosing functions: "Cache.get"
  int line = 0;      ///< its first, decorators included
  int last_line = 0;
  /// The bytes that hold its work: inside the braces, past a docstring or a call of `super`.
  std::size_t begin = 0;
  std::size_t end = 0;
  Body body = Body::lines;
  std::string indent;      ///< of its statements
  bool erasable = true;    ///< false if its callers need its body to compile
  bool must_load = false;  ///< Python: its stub fails only once the tests have loaded
  Strings calls;           ///< the plain functions that it names
};

struct Outline {
  /// In the order of the file, nested ones included. Left out are tests, destructors, and
  /// functions with nothing in them.
  std::vector<Function> functions;
  Strings loading_calls;  ///< what code outside any function calls
};

Outline outline_of(std::string_view path, std::string_view source);

}  // namespace handoff::syntax
