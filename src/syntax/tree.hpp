#pragma once

#include <tree_sitter/api.h>

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "syntax/language.hpp"

/// tree-sitter as values. Only this folder's source files include it.
namespace handoff::syntax {

/// May be null, and then so are its fields, and its type and text are empty.
class Node {
 public:
  Node() = default;
  Node(TSNode node, std::string_view source) : node_(node), source_(source) {}

  explicit operator bool() const { return !ts_node_is_null(node_); }
  [[nodiscard]] std::string_view type() const { return *this ? ts_node_type(node_) : ""; }
  [[nodiscard]] bool is(std::initializer_list<std::string_view> types) const;
  [[nodiscard]] bool has_error() const { return *this && ts_node_has_error(node_); }

  [[nodiscard]] std::size_t begin() const { return *this ? ts_node_start_byte(node_) : 0; }
  [[nodiscard]] std::size_t end() const { return *this ? ts_node_end_byte(node_) : 0; }
  /// From 1.
  [[nodiscard]] int line() const { return static_cast<int>(ts_node_start_point(node_).row) + 1; }
  [[nodiscard]] int last_line() const { return static_cast<int>(ts_node_end_point(node_).row) + 1; }
  [[nodiscard]] std::string_view text() const { return source_.substr(begin(), end() - begin()); }
  [[nodiscard]] std::string_view source() const { return source_; }
  /// Its text up to that offset of the source, less comments.
  [[nodiscard]] std::string code_before(std::size_t offset) const;

  [[nodiscard]] Node field(std::string_view name) const;
  /// The named ones, less comments.
  [[nodiscard]] std::vector<Node> children() const;
  [[nodiscard]] Node first_child() const;

 private:
  [[nodiscard]] bool is_comment() const { return type().ends_with("comment"); }
  [[nodiscard]] std::vector<Node> children_and_comments() const;

  TSNode node_{};
  std::string_view source_;
};

/// `source` must outlive it. The root is null for an unknown language, or a file over 4 MB.
class Tree {
 public:
  Tree(std::string_view path, std::string_view source);

  [[nodiscard]] Node root() const;

 private:
  std::unique_ptr<TSTree, void (*)(TSTree*)> tree_{nullptr, ts_tree_delete};
  std::string_view source_;
};

/// Visits `root` and what lies below it in the order of the text, however deep that goes. It
/// enters only the nodes for which `enter` is true.
void walk(Node root, const std::function<bool(Node)>& enter);

/// A string literal without its quotes.
inline std::string unquoted(Node literal) {
  const std::string_view text = literal.text();
  return std::string(text.size() < 2 ? "" : text.substr(1, text.size() - 2));
}

}  // namespace handoff::syntax
