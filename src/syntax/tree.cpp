#include "syntax/tree.hpp"

#include <algorithm>
#include <cctype>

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

struct Grammar {
  Strings endings;
  Language language;
  const TSLanguage* (*load)();
};

const Grammar* grammar_of(std::string_view path) {
  static const std::vector<Grammar> grammars{
      {{".py", ".pyi"}, Language::python, tree_sitter_python},
      {{".js", ".jsx", ".mjs", ".cjs"}, Language::javascript, tree_sitter_javascript},
      {{".ts", ".mts", ".cts"}, Language::javascript, tree_sitter_typescript},
      {{".tsx"}, Language::javascript, tree_sitter_tsx},
      {{".go"}, Language::go, tree_sitter_go},
      {{".rs"}, Language::rust, tree_sitter_rust},
      {{".java"}, Language::java, tree_sitter_java},
      {{".c"}, Language::c, tree_sitter_c},
      {{".h", ".hh", ".hpp", ".hxx", ".cc", ".cpp", ".cxx"}, Language::cpp, tree_sitter_cpp}};
  const std::string_view ending = path.substr(std::min(path.rfind('.'), path.size()));
  const auto found =
      std::ranges::find_if(grammars, [&](const auto& each) { return has(each.endings, ending); });
  return found == grammars.end() ? nullptr : &*found;
}

/// The grammar takes `class API Name {` for a function, so the macro is blanked out.
std::string without_export_macros(std::string text) {
  for (const std::string_view keyword : {"class ", "struct "}) {
    for (auto at = text.find(keyword); at != std::string::npos; at = text.find(keyword, at + 1)) {
      const std::size_t macro = at + keyword.size();
      const std::size_t end =
          text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_", macro);
      if (end == std::string::npos || text[end] != ' ') continue;
      const std::string next = text.substr(end + 1, 6);
      if (std::isalpha(static_cast<unsigned char>(next[0])) != 0 && next != "final ")
        text.replace(macro, end - macro, end - macro, ' ');
    }
  }
  return text;
}

}  // namespace

Language language_of(std::string_view path) {
  const Grammar* grammar = grammar_of(path);
  return grammar == nullptr ? Language::none : grammar->language;
}

bool Node::is(std::initializer_list<std::string_view> types) const {
  return std::ranges::find(types, type()) != types.end();
}

Node Node::field(std::string_view name) const {
  if (!*this) return {};
  return {ts_node_child_by_field_name(node_, name.data(), static_cast<uint32_t>(name.size())),
          source_};
}

std::string Node::code_before(std::size_t offset) const {
  std::string code;
  std::size_t from = begin();
  for (std::vector<Node> pending{*this}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (node.begin() >= offset) break;
    if (node.is_comment()) {
      code += source_.substr(from, node.begin() - from);
      from = std::min(node.end(), offset);
    } else {
      const std::vector<Node> below = node.children_and_comments();
      pending.insert(pending.end(), below.rbegin(), below.rend());
    }
  }
  return code += source_.substr(from, offset - from);
}

std::vector<Node> Node::children() const {
  std::vector<Node> found = children_and_comments();
  std::erase_if(found, [](Node child) { return child.is_comment(); });
  return found;
}

std::vector<Node> Node::children_and_comments() const {
  std::vector<Node> found;
  if (!*this || ts_node_named_child_count(node_) == 0) return found;
  TSTreeCursor cursor = ts_tree_cursor_new(node_);
  const std::unique_ptr<TSTreeCursor, void (*)(TSTreeCursor*)> owner(&cursor,
                                                                     ts_tree_cursor_delete);
  for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
       more = ts_tree_cursor_goto_next_sibling(&cursor)) {
    const Node child(ts_tree_cursor_current_node(&cursor), source_);
    if (ts_node_is_named(child.node_)) found.push_back(child);
  }
  return found;
}

Node Node::first_child() const {
  const std::vector<Node> all = children();
  return all.empty() ? Node() : all.front();
}

Tree::Tree(std::string_view path, std::string_view source) : source_(source) {
  const Grammar* grammar = grammar_of(path);
  if (grammar == nullptr || source.size() > largest_source) return;
  const std::unique_ptr<TSParser, void (*)(TSParser*)> parser(ts_parser_new(), ts_parser_delete);
  ts_parser_set_language(parser.get(), grammar->load());
  const std::string text = grammar->language == Language::cpp
                               ? without_export_macros(std::string(source))
                               : std::string(source);
  tree_.reset(ts_parser_parse_string(parser.get(), nullptr, text.data(),
                                     static_cast<uint32_t>(source.size())));
}

Node Tree::root() const { return tree_ ? Node(ts_tree_root_node(tree_.get()), source_) : Node(); }

void walk(Node root, const std::function<bool(Node)>& enter) {
  for (std::vector<Node> pending{root}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (!node || !enter(node)) continue;
    const std::vector<Node> children = node.children();
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
}

}  // namespace handoff::syntax
