#pragma once

#include "syntax/declarations.hpp"

/// Edits by which tests run as they were written, on code that has changed since.
namespace handoff::syntax {

/// The file less these declarations, such that the rest still compiles. No line moves.
std::string without_declarations(const SourceText& source, const std::set<std::size_t>& dropped);

/// The code of `changed`, with the tests and the documentation's examples that `original` has in
/// it.
std::string with_tests_of(const SourceText& changed, const SourceText& original);

}  // namespace handoff::syntax
