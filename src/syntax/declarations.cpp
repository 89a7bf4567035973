#include "syntax/declarations.hpp"

#include <algorithm>
#include <cctype>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "syntax/definitions.hpp"

namespace handoff::syntax {
namespace {

using Kind = Declaration::Kind;
using Parent = std::optional<std::size_t>;

constexpr int deepest_declaration = 40;

bool is_identifier(Node node) {
  return (node.type().ends_with("identifier") || node.type().ends_with("identifier_pattern")) &&
         !node.first_child();
}

/// In the order of the text. Those inside `left_out` are passed over.
Strings identifiers_in(Node root, Node left_out = {}) {
  Strings found;
  walk(root, [&](Node node) {
    if (left_out && node.begin() >= left_out.begin() && node.end() <= left_out.end()) return false;
    if (is_identifier(node)) found.emplace_back(node.text());
    return true;
  });
  return found;
}

/// "cart" for "../shop/cart.js".
std::string module_named_by(Node literal) {
  const std::string name = file_name_of(unquoted(literal));
  return replace_all(name.substr(0, name.find('.')), "-", "_");
}

/// The definition under its decorators, its `export`, its `const`.
Node unwrapped(Node node) {
  for (int depth = 0; depth < deepest_declaration; ++depth) {
    Node inner = node.field(node.is({"export_statement"}) ? "declaration" : "definition");
    const bool wraps_one =
        node.is({"expression_statement", "lexical_declaration", "variable_declaration",
                 "type_declaration", "var_declaration", "const_declaration"});
    if (wraps_one && node.children().size() == 1) inner = node.first_child();
    if (node.is({"template_declaration"})) inner = node.children().back();
    if (!inner) break;
    node = inner;
  }
  return node;
}

/// The function that a call like `test("title", () => {})` is given.
Node titled_function(Node call) {
  if (!call.is({"call_expression"})) return {};
  const std::vector<Node> arguments = call.field("arguments").children();
  if (arguments.empty() || !arguments.front().is({"string", "template_string"})) return {};
  const auto found = std::ranges::find_if(
      arguments, [](Node each) { return each.is({"arrow_function", "function_expression"}); });
  return found == arguments.end() ? Node() : *found;
}

/// The nodes that each bind one name of an import.
std::vector<Node> imported_items(Node node) {
  if (node.is({"use_declaration"})) return node.field("argument").field("list").children();
  if (node.is({"variable_declarator"})) return node.field("name").children();
  std::vector<Node> items;
  const Node module = node.field("module_name");
  walk(node, [&](Node each) {
    if (module && each.begin() == module.begin()) return false;
    const bool is_item = is_identifier(each) || each.is({"dotted_name", "aliased_import",
                                                         "import_specifier", "export_specifier"});
    if (is_item) items.push_back(each);
    return !is_item;
  });
  return items;
}

bool is_require(Node node) {
  return node.is({"variable_declarator"}) &&
         node.field("value").field("function").text() == "require";
}

bool is_import(Node node) {
  return node.is({"import_statement", "import_from_statement", "use_declaration", "import_spec",
                  "import_declaration", "preproc_include"}) ||
         is_require(node) ||
         (node.is({"export_statement"}) && node.first_child().is({"export_clause"}));
}

bool sets_up(const Declaration& made, Node inner) {
  const std::string name =
      lower_case(made.name.empty() ? inner.field("function").text() : made.name);
  return made.kind != Kind::container && made.kind != Kind::import &&
         (has(Strings{"setup", "setupclass", "setupmodule", "asyncsetup", "setup_method",
                      "setup_class", "setup_module", "setup_function", "beforeeach", "beforeall"},
              name) ||
          made.words.contains("autouse") || made.words.contains("BeforeEach"));
}

/// What a class assigns to `self` or `this`, and the keys of an object.
void add_fields(Node node, Declaration& made) {
  const Node value = node.field(node.field("right") ? "right" : "value");
  for (const Node member : value.is({"object"}) ? value.children() : std::vector<Node>{}) {
    const Node key = member.field(member.field("key") ? "key" : "name");
    made.parameters.emplace((key ? key : member).text());
  }
  walk(made.kind == Kind::container ? node : Node(), [&](Node each) {
    const std::string_view target =
        each.type().starts_with("assignment") ? each.field("left").text() : "";
    if (target.starts_with("self.") || target.starts_with("this."))
      made.parameters.emplace(target.substr(target.find('.') + 1));
    return true;
  });
}

/// A test can use a name that it only quotes: `patch("bill.audit")`, `usefixtures("cart")`.
void add_named_in_strings(Node node, Node members, Declaration& made) {
  std::size_t decorated_up_to = 0;
  walk(node, [&](Node each) {
    if (members && each.begin() >= members.begin()) return false;
    if (each.is({"decorator"})) decorated_up_to = each.end();
    if (!each.is({"string"})) return true;
    const std::string text = unquoted(each);
    const bool is_label = each.begin() < decorated_up_to;
    if (is_label) made.labels.insert(text);
    const bool is_name = text.find_first_of(" /,") == std::string::npos &&
                         (contains(text, ".") || (is_label && made.words.contains("usefixtures")));
    if (is_name) made.words.insert(text.substr(text.rfind('.') + 1));
    return false;
  });
}

class DeclarationCollector {
 public:
  DeclarationCollector(Language language, std::string_view text)
      : language_(language), text_(text) {}

  std::vector<Declaration> collect(Node root) {
    visit_block(root, std::nullopt, 0);
    return std::move(found_);
  }

 private:
  void visit_block(Node block, Parent parent, int depth) {
    if (depth == deepest_declaration) return;
    std::size_t gap = depth == 0 ? 0 : block.begin() + 1;
    std::vector<Node> attributes;
    for (const Node node : block.children()) {
      if (node.is({"attribute_item"})) {
        attributes.push_back(node);
        continue;
      }
      visit(node, attributes, gap, parent, depth);
      attributes.clear();
      gap = node.end();
    }
  }

  /// What has no name of its own, and only groups or guards the declarations in it.
  [[nodiscard]] bool is_transparent(Node node) const {
    if (language_ == Language::python)
      return node.is({"if_statement", "try_statement", "block"}) ||
             node.type().ends_with("_clause");
    if (language_ == Language::go) {
      return node.type().ends_with("_spec_list") ||
             (node.type().ends_with("_declaration") &&
              contains(node.first_child().type(), "_spec") &&
              (node.children().size() > 1 || node.first_child().type().ends_with("_list")));
    }
    return node.is({"namespace_definition", "linkage_specification", "declaration_list",
                    "preproc_ifdef", "preproc_if", "preproc_else"});
  }

  /// Where an item's comments begin. Rust's `//!` lines are the module's, and cannot move with it.
  [[nodiscard]] std::size_t own_comments_in(std::size_t begin, std::size_t end) const {
    const std::string_view gap = text_.substr(begin, end - std::min(begin, end));
    const std::size_t last = gap.rfind("//!");
    return last == std::string_view::npos ? begin
                                          : begin + std::min(gap.find('\n', last), gap.size());
  }

  void visit(Node node, const std::vector<Node>& attributes, std::size_t gap, Parent parent,
             int depth) {
    if (is_transparent(node)) return visit_block(node, parent, depth + 1);
    const Node first = attributes.empty() ? node : attributes.front();
    const Node inner = unwrapped(node);
    Declaration made{.parent = parent,
                     .begin = first.begin(),
                     .end = node.end(),
                     .line = first.line(),
                     .last_line = node.last_line()};
    if (language_ == Language::rust)
      std::tie(made.doc_begin, made.doc_end) =
          std::pair(own_comments_in(gap, made.begin), made.begin);
    const Node members = is_import(inner) ? Node() : describe(inner, made);
    made.is_test = made.is_test || (parent && found_[*parent].is_test) ||
                   std::ranges::any_of(attributes, is_test_attribute) || holds_tests(inner);
    if (is_import(inner)) return add_import(inner, std::move(made));
    for (auto& word : identifiers_in(node, members)) made.words.insert(std::move(word));
    add_named_in_strings(node, members, made);
    // It may stand in the place of one that the class inherits, for tests that never name it.
    const bool may_override = parent && subclasses_.contains(*parent) &&
                              (made.kind == Kind::value || made.words.contains("fixture"));
    made.is_setup = may_override || sets_up(made, inner);
    const std::vector<Node> bases = inner.field("superclasses").children();
    if (std::ranges::any_of(bases, [](Node base) { return !base.text().ends_with("TestCase"); }))
      subclasses_.insert(found_.size());
    found_.push_back(std::move(made));
    if (members) visit_block(members, found_.size() - 1, depth + 1);
  }

  /// Fills in its kind, name and parameters. Returns the block of its members, if it has any.
  Node describe(Node node, Declaration& made) const {
    if (const Node function = titled_function(node)) return describe_titled(node, function, made);
    if (node.is({"if_statement"}) && holds_tests(node)) return node.field("consequence");
    if (!is_named_function(node) && !is_container(node) && !is_value(node) &&
        !node.is({"assignment_expression"}))
      return {};
    const Node body = node.field("body");
    made.name = defined_name(node);
    made.kind = is_container(node) && body ? Kind::container
                : is_named_function(node)  ? Kind::function
                                           : Kind::value;
    const Node parameters = parameters_of(node);
    for (auto& word : identifiers_in(parameters)) made.parameters.insert(std::move(word));
    made.arity = node.is({"impl_item"}) ? made.parameters.size() : parameters.children().size();
    if (language_ == Language::python) describe_python(body, made);
    // GoogleTest's TEST(Suite, Name).
    if (const Strings names = identifiers_in(parameters);
        made.name.starts_with("TEST") && names.size() == 2)
      made.name = names.back();
    add_fields(node, made);
    if (const Strings names = identifiers_in(node.field("receiver").first_child().field("type"));
        !names.empty())
      made.receiver = names.front();
    return made.kind == Kind::container ? body : Node();
  }

  static Node describe_titled(Node call, Node function, Declaration& made) {
    const std::string_view callee = call.field("function").text();
    const Words words = words_in(callee.substr(0, callee.find('(')));
    const bool is_suite = words.contains("describe") || words.contains("suite");
    if (!is_suite && !words.contains("test") && !words.contains("it")) return {};
    made.name = unquoted(call.field("arguments").first_child());
    made.kind = is_suite ? Kind::container : Kind::function;
    made.is_test = made.is_titled = true;
    return is_suite && function.field("body").is({"statement_block"}) ? function.field("body")
                                                                      : Node();
  }

  static void describe_python(Node body, Declaration& made) {
    made.is_test = made.name.starts_with(made.kind == Kind::container ? "Test" : "test_");
    if (!body) return;
    const Node first = body.first_child();
    made.doc_begin = body.begin();
    made.doc_end = first.first_child().is({"string"}) && first.is({"expression_statement"})
                       ? first.end()
                       : body.begin();
  }

  static Node parameters_of(Node node) {
    if (node.is({"struct_item", "enum_item", "enum_declaration", "enum_specifier"}))
      return node.field("body");
    if (node.is({"type_spec"})) return node.field("type").first_child();
    if (node.is({"impl_item"})) return node.field("trait");
    for (const Node holder : {node, node.field("value"), node.field("declarator")}) {
      if (holder.field("parameters")) return holder.field("parameters");
    }
    return {};
  }

  void add_import(Node node, Declaration made) {
    made.kind = Kind::import;
    if (language_ == Language::go && node.is({"import_declaration"})) node = node.first_child();
    const Node literal = is_require(node) ? node.field("value").field("arguments").first_child()
                                          : node.field(node.field("source") ? "source" : "path");
    const bool has_items = language_ == Language::python || language_ == Language::javascript ||
                           language_ == Language::rust;
    const std::vector<Node> items = has_items ? imported_items(node) : std::vector<Node>{};
    const Strings own =
        identifiers_in(items.empty()               ? node
                       : node.field("module_name") ? node.field("module_name")
                                                   : node.field("argument").field("path"));
    made.words.insert(own.begin(), own.end());
    if (literal) made.words.insert(module_named_by(literal));
    if (items.empty()) {
      made.name = own.empty() ? module_named_by(literal) : literal ? own.front() : own.back();
    }
    found_.push_back(made);
    const std::size_t statement = found_.size() - 1;
    for (const Node item : items) {
      const Strings words = identifiers_in(item);
      found_.push_back(
          {.kind = Kind::import,
           .name = words.empty() ? "" : words.back(),
           .parent = statement,
           .begin = item.begin(),
           .end = item.end(),
           .line = item.line(),
           .last_line = item.last_line(),
           .words = {words.begin(), words.end()},
           .is_test = made.is_test,
           .is_listed = language_ != Language::javascript || !item.is({"identifier"})});
    }
  }

  Language language_;
  std::string_view text_;
  std::vector<Declaration> found_;
  std::set<std::size_t> subclasses_;
};

}  // namespace

SourceText::SourceText(std::string file, std::string content)
    : path(std::move(file)),
      text(std::move(content)),
      declarations(DeclarationCollector(language_of(path), text).collect(Tree(path, text).root())) {
}

std::string_view SourceText::text_of(std::size_t index) const {
  const Declaration& declaration = declarations.at(index);
  return std::string_view(text).substr(declaration.begin, declaration.end - declaration.begin);
}

std::string SourceText::qualified_name(std::size_t index) const {
  const Declaration& declaration = declarations.at(index);
  const std::string scope =
      declaration.parent ? qualified_name(*declaration.parent) : declaration.receiver;
  return scope + (scope.empty() ? "" : ".") + declaration.name;
}

Words words_in(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace_if(
      spaced,
      [](unsigned char letter) {
        return letter < 0x80 && std::isalnum(letter) == 0 && letter != '_';
      },
      ' ');
  const Strings words = split(spaced, ' ');
  return {words.begin(), words.end()};
}

}  // namespace handoff::syntax
