#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace handoff::syntax {

using Words = std::set<std::string>;

/// A part of a file that can be taken out whole: a definition, a test, an import, a statement.
struct Declaration {
  enum class Kind : std::uint8_t { function, value, container, import, statement };

  Kind kind = Kind::statement;
  std::string name;  ///< what it defines or binds; a JavaScript test's title
  std::optional<std::size_t> parent;
  std::size_t begin = 0;  ///< with its decorators and attributes
  std::size_t end = 0;
  std::size_t doc_begin = 0;  ///< Rust's comments above it, or Python's docstring
  std::size_t doc_end = 0;
  int line = 0;
  int last_line = 0;
  Words words;       ///< the names that it uses, less those of the declarations in it
  Words parameters;  ///< the identifiers among its parameters, fields or variants
  std::size_t arity = 0;
  std::string receiver;    ///< the type of a method of Go
  Words labels;            ///< the strings in its decorators, such as a route
  bool is_test = false;    ///< it, or what holds it, is there for tests alone
  bool is_titled = false;  ///< its name is a title, by which nothing can use it
  bool is_setup = false;   ///< it runs before each test beside it
  bool is_listed = false;  ///< it stands among others, between commas
};

/// A source file and its declarations, in their order, each after the one that holds it.
struct SourceText {
  std::string path;
  std::string text;
  std::vector<Declaration> declarations;

  SourceText(std::string file, std::string content);

  [[nodiscard]] std::string_view text_of(std::size_t index) const;
  /// With the names of what holds it: "Cache.get".
  [[nodiscard]] std::string qualified_name(std::size_t index) const;
};

/// The runs of letters, digits and underscores in any text.
Words words_in(std::string_view text);

}  // namespace handoff::syntax
