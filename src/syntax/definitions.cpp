#include "syntax/definitions.hpp"

#include "core/text.hpp"

namespace handoff::syntax {

bool is_named_function(Node node) {
  return node.is({"function_definition", "function_declaration", "generator_function_declaration",
                  "function_item", "method_definition", "method_declaration",
                  "constructor_declaration", "function_signature_item", "method_signature"});
}

bool is_container(Node node) {
  return node.is({"class_definition", "class_declaration", "abstract_class_declaration",
                  "interface_declaration", "record_declaration", "class_specifier",
                  "struct_specifier", "impl_item", "trait_item", "mod_item"});
}

bool is_value(Node node) {
  return node.is({"assignment", "variable_declarator", "const_spec", "var_spec", "type_spec",
                  "const_item", "static_item", "struct_item", "enum_item", "type_item",
                  "type_alias_declaration", "enum_declaration", "enum_specifier",
                  "property_signature", "public_field_definition", "declaration",
                  "field_declaration", "preproc_def"});
}

bool is_test_attribute(Node node) {
  if (!node.is({"attribute_item", "inner_attribute_item"})) return false;
  const std::string text = replace_all(std::string(node.first_child().text()), " ", "");
  const std::string name = text.substr(0, text.find('('));
  if (name == "cfg") return text == "cfg(test)" || text.starts_with("cfg(all(test");
  return name.ends_with("test") || name.starts_with("proc_macro") ||
         has(Strings{"bench", "test_case", "fixture", "panic_handler"}, name);
}

bool holds_tests(Node node) {
  if (node.is({"if_statement"}))
    return contains(node.field("condition").text(), "import.meta.vitest");
  const Node modifiers = node.is({"method_declaration"}) ? node.first_child() : Node();
  return modifiers.is({"modifiers"}) && contains(modifiers.text(), "@Test");
}

std::string defined_name(Node node) {
  // In C and C++ a name lies at the bottom of its declarators.
  for (Node at = node; at;) {
    Node child = at.is({"reference_declarator"}) ? at.first_child() : at.field("declarator");
    if (!child) child = at.field("name");
    if (!child) child = at.field("left");
    if (child && !child.type().ends_with("declarator")) return on_one_line(child.text());
    at = child;
  }
  return node.is({"impl_item"}) ? on_one_line(node.field("type").text()) : "";
}

std::string called_name(Node node) {
  if (node.is({"method_invocation"}))
    return std::string(node.field("object") ? "" : node.field("name").text());
  if (!node.is({"call", "call_expression", "new_expression", "object_creation_expression"}))
    return "";
  for (const char* key : {"function", "constructor", "type"}) {
    Node callee = node.field(key);
    while (callee.field("name") || callee.is({"generic_function"}))
      callee = callee.field(callee.field("name") ? "name" : "function");
    if (callee.is({"identifier", "type_identifier"})) return std::string(callee.text());
  }
  return "";
}

std::string on_one_line(std::string_view text) {
  std::string line =
      join(split(replace_all(replace_all(trim(text), "\n", " "), "\t", " "), ' '), " ");
  while (line.ends_with(':') || line.ends_with(';')) line.pop_back();
  return replace_all(replace_all(replace_all(line, "( ", "("), ", )", ")"), " )", ")");
}

}  // namespace handoff::syntax
