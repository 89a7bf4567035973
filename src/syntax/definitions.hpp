#pragma once

#include <string>

#include "syntax/tree.hpp"

/// What definitions look like, in all the grammars together: their node types do not clash.
namespace handoff::syntax {

bool is_named_function(Node node);
/// A class, or what else holds functions under its name.
bool is_container(Node node);
/// A constant, a variable, or a type with no functions in it.
bool is_value(Node node);

/// Rust's `#[test]`, `#[cfg(test)]` and their like.
bool is_test_attribute(Node node);
/// A test of Java's, or vitest's block of tests in a source file.
bool holds_tests(Node node);
/// The name that `node` defines, or "".
std::string defined_name(Node node);
/// The last name in what a call or a `new` invokes; "" for any other node, and for a method.
std::string called_name(Node node);

std::string on_one_line(std::string_view text);

}  // namespace handoff::syntax
