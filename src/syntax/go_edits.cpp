#include "syntax/go_edits.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "syntax/tree.hpp"

namespace handoff::syntax {
namespace {

constexpr auto any_go_file = "any.go";

/// Each name that stands before a dot.
std::set<std::string> qualifiers_in(const Tree& tree) {
  std::set<std::string> names;
  walk(tree.root(), [&](Node node) {
    const Node before_dot = node.field(node.is({"qualified_type"}) ? "package" : "operand");
    if (node.is({"qualified_type", "selector_expression"})) names.emplace(before_dot.text());
    return true;
  });
  return names;
}

/// A package's name is not in its path, but nearly always is a word of it: gopkg.in/yaml.v3.
std::string package_name(Node import, const std::set<std::string>& used) {
  if (import.field("name")) return std::string(import.field("name").text());
  std::string path(import.field("path").text());
  std::ranges::replace_if(path, [](char letter) { return contains("\"`.-", {&letter, 1}); }, '/');
  const Strings words = split(path, '/');
  const auto found = std::find_if(words.rbegin(), words.rend(),
                                  [&](const std::string& word) { return used.contains(word); });
  return found == words.rend() ? "" : *found;
}

}  // namespace

std::string silence_idle_imports(std::string_view before, std::string_view after) {
  const Tree tree(any_go_file, after);
  const std::set<std::string> were_used = qualifiers_in(Tree(any_go_file, before));
  const std::set<std::string> are_used = qualifiers_in(tree);
  std::string text;
  std::size_t copied = 0;
  walk(tree.root(), [&](Node node) {
    if (!node.is({"import_spec"})) return true;
    const std::string name = package_name(node, were_used);
    if (were_used.contains(name) && !are_used.contains(name) && name != "C") {
      text.append(after.substr(copied, node.begin() - copied)).append("_ ");
      copied = node.field("path").begin();
    }
    return false;
  });
  return text.append(after.substr(copied));
}

std::string catch_stub_panics(std::string_view test_source) {
  const Tree tree(any_go_file, test_source);
  std::string text;
  std::size_t copied = 0;
  walk(tree.root(), [&](Node node) {
    if (!node.is({"func_literal"}) &&
        !(node.is({"function_declaration"}) && node.field("name").text().starts_with("Test")))
      return true;
    const Node parameter = node.field("parameters").first_child();
    const std::string name(parameter.field("name").text());
    if (parameter.field("type").text() != "*testing.T" || name.empty() || name == "_" ||
        !node.field("body"))
      return true;
    const std::size_t inside = node.field("body").begin() + 1;
    text.append(test_source.substr(copied, inside - copied))
        .append(R"(defer func(t *testing.T) { if cause := recover(); cause != nil { )")
        .append(R"(if text, ok := cause.(string); ok && len(text) > 16 && )")
        .append(R"(text[:16] == "Not implemented:" { t.Error(text) } else { panic(cause) } } }()")
        .append(name + ");");
    copied = inside;
    return true;
  });
  return text.append(test_source.substr(copied));
}

}  // namespace handoff::syntax
