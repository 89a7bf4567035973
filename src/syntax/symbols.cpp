#include "syntax/symbols.hpp"

#include "syntax/definitions.hpp"

namespace handoff::syntax {
namespace {

constexpr int deepest_definition = 40;

/// `const f = () => {}` has its body one level down.
Node body_of(Node node) {
  return node.field("value") ? node.field("value").field("body") : node.field("body");
}

void collect(Node parent, const std::string& scope, int depth, std::vector<Symbol>& symbols) {
  if (depth == deepest_definition) return;
  for (const Node node : parent.children()) {
    const bool holds_others = is_container(node);
    const std::string name =
        holds_others || is_named_function(node) || is_value(node) ? defined_name(node) : "";
    const Node body = body_of(node);
    if (name.empty() || (holds_others && !body)) {
      collect(node, scope, depth + 1, symbols);
      continue;
    }
    const bool whole = !body || node.type().starts_with("enum") || node.is({"struct_item"});
    const std::size_t heading_end = whole ? node.end() : body.begin();
    const std::string_view rest = node.text().substr(heading_end - node.begin());
    symbols.push_back({scope + name, on_one_line(node.code_before(heading_end)),
                       std::string(holds_others ? "" : rest)});
    if (holds_others) collect(body, scope + name + ".", depth + 1, symbols);
  }
}

}  // namespace

std::vector<Symbol> symbols_in(std::string_view path, std::string_view source) {
  const Tree tree(path, source);
  std::vector<Symbol> symbols;
  collect(tree.root(), "", 0, symbols);
  return symbols;
}

}  // namespace handoff::syntax
