#include "syntax/symbols.hpp"

#include <tree_sitter/api.h>

#include <map>
#include <memory>

#include "core/text.hpp"

extern "C" {
const TSLanguage* tree_sitter_c();
const TSLanguage* tree_sitter_cpp();
const TSLanguage* tree_sitter_go();
const TSLanguage* tree_sitter_java();
const TSLanguage* tree_sitter_javascript();
const TSLanguage* tree_sitter_python();
const TSLanguage* tree_sitter_rust();
const TSLanguage* tree_sitter_tsx();
const TSLanguage* tree_sitter_typescript();
}

namespace handoff::syntax {
namespace {

constexpr std::size_t largest_source = std::size_t{4} << 20U;
constexpr int deepest_definition = 40;

const TSLanguage* language_of(std::string_view path) {
  static const std::vector<std::pair<Strings, const TSLanguage* (*)()>> languages{
      {{".py", ".pyi"}, tree_sitter_python},
      {{".js", ".jsx", ".mjs", ".cjs"}, tree_sitter_javascript},
      {{".ts", ".mts", ".cts"}, tree_sitter_typescript},
      {{".tsx"}, tree_sitter_tsx},
      {{".go"}, tree_sitter_go},
      {{".rs"}, tree_sitter_rust},
      {{".java"}, tree_sitter_java},
      {{".c"}, tree_sitter_c},
      {{".h", ".hh", ".hpp", ".cc", ".cpp", ".cxx"}, tree_sitter_cpp}};
  for (const auto& [endings, language] : languages) {
    if (has(endings, path.substr(std::min(path.rfind('.'), path.size())))) return language();
  }
  return nullptr;
}

/// Node types, of all the grammars together: their names do not clash.
const Strings& functions() {
  static const Strings types{
      "function_definition",     "function_declaration",    "generator_function_declaration",
      "function_item",           "method_definition",       "method_declaration",
      "constructor_declaration", "function_signature_item", "method_signature"};
  return types;
}

const Strings& containers() {
  static const Strings types{"class_definition",
                             "class_declaration",
                             "abstract_class_declaration",
                             "interface_declaration",
                             "record_declaration",
                             "class_specifier",
                             "struct_specifier",
                             "impl_item",
                             "trait_item",
                             "mod_item"};
  return types;
}

const Strings& values() {
  static const Strings types{"assignment",
                             "variable_declarator",
                             "const_spec",
                             "var_spec",
                             "type_spec",
                             "const_item",
                             "static_item",
                             "struct_item",
                             "enum_item",
                             "type_item",
                             "type_alias_declaration",
                             "enum_declaration",
                             "enum_specifier",
                             "property_signature",
                             "public_field_definition",
                             "declaration",
                             "field_declaration",
                             "preproc_def"};
  return types;
}

TSNode field(TSNode node, std::string_view name) {
  return ts_node_child_by_field_name(node, name.data(), static_cast<uint32_t>(name.size()));
}

std::string on_one_line(std::string_view text) {
  std::string line =
      join(split(replace_all(replace_all(trim(text), "\n", " "), "\t", " "), ' '), " ");
  while (line.ends_with(':') || line.ends_with(';')) line.pop_back();
  return replace_all(replace_all(replace_all(line, "( ", "("), ", )", ")"), " )", ")");
}

class Collector {
 public:
  explicit Collector(std::string_view source) : source_(source) {}

  void visit(TSNode node, const std::string& scope, int depth) {
    const std::string_view type = ts_node_type(node);
    const bool is_container = has(containers(), type);
    const std::string name =
        is_container || has(functions(), type) || has(values(), type) ? name_of(node) : "";
    const TSNode body = body_of(node);
    if (name.empty() || (is_container && ts_node_is_null(body)))
      return visit_children(node, scope, depth);

    const bool whole = ts_node_is_null(body) || type.starts_with("enum") || type == "struct_item";
    const uint32_t split_at = whole ? ts_node_end_byte(node) : ts_node_start_byte(body);
    symbols_.push_back({scope + name, on_one_line(text(ts_node_start_byte(node), split_at)),
                        is_container ? "" : std::string(text(split_at, ts_node_end_byte(node)))});
    if (is_container) visit_children(body, scope + name + ".", depth);
  }

  [[nodiscard]] const std::vector<Symbol>& symbols() const { return symbols_; }

 private:
  void visit_children(TSNode node, const std::string& scope, int depth) {
    if (depth == deepest_definition) return;
    const std::unique_ptr<TSTreeCursor, void (*)(TSTreeCursor*)> cursor(&cursors_[depth],
                                                                        ts_tree_cursor_delete);
    *cursor = ts_tree_cursor_new(node);
    for (bool more = ts_tree_cursor_goto_first_child(cursor.get()); more;
         more = ts_tree_cursor_goto_next_sibling(cursor.get())) {
      visit(ts_tree_cursor_current_node(cursor.get()), scope, depth + 1);
    }
  }

  [[nodiscard]] std::string_view text(uint32_t from, uint32_t to) const {
    return source_.substr(from, to - from);
  }

  /// `const f = () => {}` has its body one level down.
  static TSNode body_of(TSNode node) {
    const TSNode value = field(node, "value");
    return ts_node_is_null(value) ? field(node, "body") : field(value, "body");
  }

  /// In C and C++ a name lies at the bottom of its declarators.
  [[nodiscard]] std::string name_of(TSNode node) const {
    for (const char* key : {"declarator", "name", "left"}) {
      const TSNode child = field(node, key);
      if (ts_node_is_null(child)) continue;
      if (!std::string_view(ts_node_type(child)).ends_with("declarator"))
        return on_one_line(text(ts_node_start_byte(child), ts_node_end_byte(child)));
      const bool is_reference = std::string_view(ts_node_type(child)) == "reference_declarator";
      const TSNode inner = is_reference ? ts_node_named_child(child, 0) : child;
      return ts_node_is_null(inner) ? "" : name_of(inner);
    }
    const TSNode implemented = field(node, "type");
    if (std::string_view(ts_node_type(node)) != "impl_item" || ts_node_is_null(implemented))
      return "";
    return on_one_line(text(ts_node_start_byte(implemented), ts_node_end_byte(implemented)));
  }

  std::string_view source_;
  std::vector<Symbol> symbols_;
  std::map<int, TSTreeCursor> cursors_;  ///< one for each depth
};

}  // namespace

bool is_source(std::string_view path) { return language_of(path) != nullptr; }

std::vector<Symbol> symbols_in(std::string_view path, std::string_view source) {
  const TSLanguage* language = language_of(path);
  if (language == nullptr || source.size() > largest_source) return {};
  const std::unique_ptr<TSParser, void (*)(TSParser*)> parser(ts_parser_new(), ts_parser_delete);
  ts_parser_set_language(parser.get(), language);
  const std::unique_ptr<TSTree, void (*)(TSTree*)> tree(
      ts_parser_parse_string(parser.get(), nullptr, source.data(),
                             static_cast<uint32_t>(source.size())),
      ts_tree_delete);
  if (!tree) return {};
  Collector collector(source);
  collector.visit(ts_tree_root_node(tree.get()), "", 0);
  return collector.symbols();
}

}  // namespace handoff::syntax
