#include "syntax/references.hpp"

#include <cctype>

#include "core/paths.hpp"
#include "syntax/definitions.hpp"

namespace handoff::syntax {
namespace {

/// "..a.b" is "../a/b".
std::string python_module(std::string_view dotted) {
  const std::size_t dots = std::min(dotted.find_first_not_of('.'), dotted.size());
  std::string path = dots == 1 ? "./" : "";
  for (std::size_t up = 1; up < dots; ++up) path += "../";
  return path + replace_all(std::string(dotted.substr(dots)), ".", "/");
}

class ReferenceCollector {
 public:
  explicit ReferenceCollector(Language language) : language_(language) {}

  References collect(Node root) {
    walk(root, [&](Node node) { return visit(node); });
    for (const auto& [object, member] : members_) {
      if (imported_.contains(object) && language_ != Language::rust) found_.foreign.insert(member);
    }
    if (language_ == Language::python || language_ == Language::javascript)
      found_.foreign.insert(imported_.begin(), imported_.end());
    found_.names.insert(found_.foreign.begin(), found_.foreign.end());
    if (takes_all_names_) found_.names = found_.words;
    found_.imports = distinct(found_.imports);
    return found_;
  }

 private:
  bool visit(Node node) {
    if (node.is({"if_statement"}) && node.field("condition").text().ends_with("TYPE_CHECKING"))
      return false;
    if (language_ == Language::python) note_python_import(node);
    if (language_ == Language::javascript) note_javascript_import(node);
    note_other_import(node);
    if (node.is({"attribute", "member_expression", "selector_expression"})) {
      const std::vector<Node> parts = node.children();
      const std::string_view object = parts.empty() ? "" : parts.front().text();
      if (parts.size() > 1)
        members_.emplace(object.substr(0, object.find_first_of(".( \n")), parts.back().text());
    }
    const bool is_word = node.type().ends_with("identifier") && !node.first_child();
    if (is_word) found_.words.emplace(node.text());
    // Elsewhere a name has to be imported before it is used.
    if (language_ == Language::python || language_ == Language::javascript) return true;
    if (const std::string callee = called_name(node); !callee.empty()) found_.names.insert(callee);
    const bool capital = is_word && !node.text().empty() &&
                         std::isupper(static_cast<unsigned char>(node.text().front())) != 0;
    if (node.is({"type_identifier"}) || (capital && node.is({"identifier"})))
      found_.names.emplace(node.text());
    return true;
  }

  /// Every identifier below `node` is brought in from elsewhere.
  void take_names(Node node) {
    walk(node, [&](Node each) {
      if (each.is({"wildcard_import"})) takes_all_names_ = true;
      if (each.is({"identifier", "shorthand_property_identifier_pattern"})) {
        found_.names.emplace(each.text());
        imported_.emplace(each.text());
      }
      return true;
    });
  }

  void note_python_import(Node node) {
    if (!node.is({"import_statement", "import_from_statement"})) return;
    const Node from = node.field("module_name");
    const std::string package = python_module(from.text());
    for (const Node item : node.children()) {
      if (from && item.begin() == from.begin()) {
        found_.imports.push_back(package);
        continue;
      }
      take_names(item);
      const std::string name =
          python_module((item.field("name") ? item.field("name") : item).text());
      found_.imports.push_back(package + (package.empty() || package.ends_with('/') ? "" : "/") +
                               name);
    }
  }

  void note_javascript_import(Node node) {
    const bool only_types =
        node.text().starts_with("import type ") || node.text().starts_with("export type ");
    if (node.is({"import_statement", "export_statement"}) && node.field("source") && !only_types) {
      found_.imports.push_back(unquoted(node.field("source")));
      if (node.is({"import_statement"})) take_names(node);
    }
    const Node argument = node.field("arguments").first_child();
    const std::string_view callee = node.field("function").text();
    if ((callee == "require" || callee == "import") && argument.is({"string"})) {
      found_.imports.push_back(unquoted(argument));
      takes_all_names_ = true;
    }
  }

  void note_other_import(Node node) {
    if (node.is({"preproc_include"})) found_.imports.push_back(unquoted(node.field("path")));
    if (node.is({"import_spec"})) {
      const std::string path = found_.imports.emplace_back(unquoted(node.field("path")));
      imported_.emplace(node.field("name") ? std::string(node.field("name").text())
                                           : file_name_of(path));
    }
    if (language_ == Language::java && node.is({"import_declaration"})) {
      const std::string path = replace_all(std::string(node.first_child().text()), ".", "/");
      found_.imports.push_back(
          contains(node.text(), "static ") && !contains(node.text(), "*") ? parent_of(path) : path);
      take_names(node);
    }
    if (language_ == Language::rust &&
        node.is({"use_declaration", "scoped_identifier", "scoped_type_identifier"})) {
      take_names(node);
      const Node owner =
          node.field("path").field("name") ? node.field("path").field("name") : node.field("path");
      if (owner.is({"identifier"}) && lower_case(owner.text()) == owner.text())
        found_.foreign.emplace(node.field("name").text());
      walk(node, [&](Node each) {
        if (each.is({"identifier", "crate", "super"})) found_.imports.emplace_back(each.text());
        return true;
      });
    }
  }

  Language language_;
  References found_;
  std::set<std::string> imported_;
  std::set<std::pair<std::string, std::string>> members_;  ///< `object.member`
  bool takes_all_names_ = false;
};

}  // namespace

References references_in(std::string_view path, std::string_view source) {
  const Tree tree(path, source);
  return ReferenceCollector(language_of(path)).collect(tree.root());
}

}  // namespace handoff::syntax
