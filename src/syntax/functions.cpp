#include "syntax/functions.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <utility>

#include "syntax/definitions.hpp"

namespace handoff::syntax {
namespace {

constexpr int deepest_node = 400;

/// Where a node lies.
struct Place {
  std::string scope;
  Node parent;
  std::optional<std::size_t> function;  ///< the innermost around it
  bool runs_in_place = false;           ///< if it is a function, it is called where it is written
  bool runs_later = false;              ///< outside any function, and yet not while the file loads
  int depth = 0;
};

/// The blanks that start the line on which `node` starts.
std::string indent_of(Node node) {
  const std::string_view before = node.source().substr(0, node.begin());
  const std::string_view line = node.source().substr(before.rfind('\n') + 1);
  return std::string(line.substr(0, line.find_first_not_of(" \t")));
}

bool starts_its_line(Node node) {
  const std::string_view before = node.source().substr(0, node.begin());
  return trim(before.substr(before.rfind('\n') + 1)).empty();
}

/// An instance's field, and the branch that a script takes only as the main program.
bool waits_for_later(Node node) {
  const std::string_view condition = node.field("condition").text();
  if (contains(condition, "require.main") || contains(condition, "import.meta")) return true;
  return node.is({"field_definition", "public_field_definition", "field_declaration"}) &&
         !contains(node.text().substr(0, node.text().find('=')), "static ");
}

/// An unknown macro can make a class, a namespace or a test look like a function.
bool is_real_c_function(Node node, const std::string& name) {
  Node declarator = node.field("declarator");
  while (declarator.is({"pointer_declarator", "reference_declarator", "attributed_declarator"})) {
    declarator =
        declarator.field("declarator") ? declarator.field("declarator") : declarator.first_child();
  }
  const bool is_macro = !node.field("type") && std::ranges::none_of(name, [](unsigned char letter) {
    return std::islower(letter) != 0;
  });
  return !is_macro && (declarator.is({"function_declarator"}) || contains(name, "operator"));
}

/// `(() => {})()`, and the callback of `list.map`.
bool calls_its_function_at_once(Node node) {
  static const Strings methods{"map",  "flatMap", "filter",  "forEach", "reduce", "sort",
                               "find", "some",    "replace", "every",   "from"};
  const Node callee = node.field("function");
  return callee.is({"parenthesized_expression", "function_expression", "func_literal"}) ||
         has(methods, callee.field("property").text());
}

bool find_python_body(Node node, Function& function) {
  std::vector<Node> statements = node.field("body").children();
  if (statements.empty()) return false;
  const Node first = statements.front();
  const bool documented = first.is({"expression_statement"}) &&
                          first.first_child().type().ends_with("string") &&
                          !lower_case(first.text().substr(0, 1)).starts_with('f');
  if (documented) statements.erase(statements.begin());
  const bool does_nothing = std::ranges::all_of(statements, [](Node each) {
    return each.text() == "pass" || each.text() == "..." ||
           each.text().starts_with("raise NotImplemented");
  });
  if (does_nothing) return false;
  function.end = node.end();
  if (!starts_its_line(statements.front())) {
    function.body = Function::Body::same_line;
    function.begin = statements.front().begin();
    return true;
  }
  const Node heading = node.field(node.field("return_type") ? "return_type" : "parameters");
  function.begin = node.source().find_first_of("\r\n", documented ? first.end() : heading.end());
  function.indent = indent_of(statements.front());
  return true;
}

bool find_braced_body(Node node, Function& function) {
  const Node body = node.field("body");
  if (node.is({"arrow_function"}) && !body.is({"statement_block"})) {
    function.body = Function::Body::expression;
    function.begin = body.begin();
    function.end = body.end();
    return true;
  }
  if (!body.text().starts_with('{') || !body.text().ends_with('}')) return false;
  function.begin = body.begin() + 1;
  function.end = body.end() - 1;
  for (const Node statement : body.children()) {
    const bool must_be_first =
        statement.is({"explicit_constructor_invocation", "inner_attribute_item"}) ||
        statement.first_child().field("function").is({"super"});
    if (!must_be_first) {
      function.indent = starts_its_line(statement) ? indent_of(statement) : indent_of(node) + "  ";
      return true;
    }
    function.begin = statement.end();
  }
  return false;
}

class FunctionCollector {
 public:
  explicit FunctionCollector(Language language) : language_(language) {}

  void visit_children(Node node, Place place) {
    if (++place.depth > deepest_node) return;
    place.parent = node;
    if (node.is({"call_expression"})) place.runs_in_place = calls_its_function_at_once(node);
    if (!node.is({"call_expression", "arguments", "parenthesized_expression"}))
      place.runs_in_place = false;
    bool is_for_tests = false;  // Rust's attributes stand before their item
    for (const Node child : node.children()) {
      if (child.is({"inner_attribute_item"}) && is_test_attribute(child)) return;
      if (child.is({"attribute_item"})) {
        is_for_tests = is_for_tests || is_test_attribute(child);
      } else if (!std::exchange(is_for_tests, false) && !holds_tests(child)) {
        visit(child, place);
      }
    }
  }

  [[nodiscard]] const Outline& outline() const { return outline_; }

 private:
  void visit(Node node, Place place) {
    place.runs_later = place.runs_later || waits_for_later(node);
    if (const std::string callee = called_name(node);
        !callee.empty() && (place.function || !place.runs_later)) {
      (place.function ? outline_.functions[*place.function].calls : outline_.loading_calls)
          .push_back(callee);
    }
    if (is_container(node) || node.is({"enum_declaration"})) {
      const std::string name = defined_name(node);
      place.scope += name.substr(0, name.find('<')) + ".";
    } else if (auto function = function_at(node, place)) {
      place.scope = function->name + ".";
      place.function = outline_.functions.size();
      outline_.functions.push_back(std::move(*function));
    } else if (language_ == Language::cpp && node.is({"function_definition"}) &&
               !node.field("type")) {
      return;  // a test's macro, or a destructor
    }
    visit_children(node, std::move(place));
  }

  [[nodiscard]] std::optional<Function> function_at(Node node, const Place& place) const {
    const bool is_literal =
        node.is({"arrow_function", "function_expression", "generator_function", "func_literal"});
    if (is_literal ? place.runs_in_place : !is_named_function(node)) return std::nullopt;
    const std::string name = is_literal ? name_of_literal(node, place.parent) : defined_name(node);
    if (is_left_alone(node, name, place)) return std::nullopt;

    Function function{
        .name = place.scope + receiver_of(node) + name,
        .line = (place.parent.is({"decorated_definition"}) ? place.parent : node).line(),
        .last_line = node.last_line()};
    const auto find_body = language_ == Language::python ? find_python_body : find_braced_body;
    if (!find_body(node, function)) return std::nullopt;
    function.erasable = !node.field("body").has_error() && !shapes_its_callers(node);
    return function;
  }

  /// A failure in a destructor would be charged to whichever test came next.
  [[nodiscard]] bool is_left_alone(Node node, const std::string& name, const Place& place) const {
    switch (language_) {
      case Language::python:
        return name == "__del__";
      case Language::go:
        return name == "init" && node.is({"function_declaration"});
      case Language::rust:
        return name == "drop" && !place.scope.empty();
      case Language::java:
        return node.is({"constructor_declaration"}) && place.parent.is({"enum_body_declarations"});
      case Language::c:
      case Language::cpp:
        return contains(name, "~") || !is_real_c_function(node, name);
      default:
        return false;
    }
  }

  /// Its return type is deduced from its body, or the compiler may run it.
  [[nodiscard]] bool shapes_its_callers(Node node) const {
    const std::string_view heading =
        node.text().substr(0, node.field("body").begin() - node.begin());
    if (language_ == Language::rust) return contains(node.field("return_type").text(), "impl ");
    return language_ == Language::cpp &&
           (contains(lower_case(heading), "consteval") ||
            contains(lower_case(heading), "constexpr") ||
            (node.field("type").is({"placeholder_type_specifier"}) && !contains(heading, "->")));
  }

  static std::string name_of_literal(Node node, Node parent) {
    for (const char* key : {"name", "key", "left", "property"}) {
      const Node name = parent.field(key);
      if (name && name.begin() < node.begin()) return on_one_line(name.text());
    }
    return "anonymous" + std::to_string(node.line());
  }

  /// "Cache." for Go's `func (c *Cache) Get()`.
  static std::string receiver_of(Node node) {
    std::string name;
    walk(node.field("receiver"), [&](Node each) {
      if (name.empty() && each.is({"type_identifier"})) name = std::string(each.text()) + ".";
      return true;
    });
    return name;
  }

  Language language_;
  Outline outline_;
};

}  // namespace

Outline outline_of(std::string_view path, std::string_view source) {
  const Tree tree(path, source);
  FunctionCollector collector(language_of(path));
  collector.visit_children(tree.root(), {});
  return collector.outline();
}

}  // namespace handoff::syntax
