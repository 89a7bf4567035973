#include "discover/dependencies.hpp"

#include <algorithm>
#include <map>

#include "codegraph/imports.hpp"
#include "core/paths.hpp"
#include "syntax/symbols.hpp"

namespace handoff::discover {
namespace {

/// The names that a file defines for others. Go's methods are left out: they lack their type.
Strings definitions_in(const codegraph::SourceFile& file) {
  Strings names;
  Strings types;  // TypeScript's, which no test can see
  for (const auto& symbol : syntax::symbols_in(file.path(), file.text)) {
    const bool is_private = file.path().ends_with(".c") && symbol.signature.starts_with("static ");
    if (file.language == Language::javascript &&
        (symbol.signature.starts_with("type ") || symbol.signature.starts_with("interface ")))
      types.push_back(symbol.name);
    const bool is_prototype = (file.language == Language::c || file.language == Language::cpp) &&
                              symbol.body.empty() && contains(symbol.signature, "(") &&
                              !contains(symbol.signature, "=") &&
                              !symbol.signature.starts_with('#');
    if (!symbol.signature.starts_with("func (") && !is_private && !is_prototype &&
        !symbol.name.starts_with("__") && !has(types, symbol.name.substr(0, symbol.name.find('.'))))
      names.push_back(replace_all(symbol.name, "::", "."));
  }
  // CommonJS exports by assignment, which defines no symbol.
  for (const auto& function : file.outline.functions) {
    if (file.language == Language::javascript)
      names.push_back(
          replace_all(replace_all(function.name, "module.exports.", ""), "exports.", ""));
  }
  return distinct(names);
}

/// Whoever imports it gives it a name of their own.
bool has_default_export(const codegraph::SourceFile& file) {
  return file.language == Language::javascript &&
         (contains(file.text, "export default ") ||
          (contains(file.text, "module.exports = ") && !contains(file.text, "module.exports = {")));
}

bool is_used(const std::string& name, const syntax::References& references) {
  const Strings steps = split(name, '.');
  return !steps.empty() && references.names.contains(steps.front()) &&
         std::ranges::all_of(steps,
                             [&](const auto& step) { return references.words.contains(step); });
}

class Finder {
 public:
  Finder(const codegraph::Codebase& codebase, const std::vector<Unit>& units)
      : codebase_(&codebase) {
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
      for (const auto* file : codebase.covered_by(units[unit].paths)) {
        owners_[file].insert(unit);
        const Strings& names = definitions_[file] = definitions_in(*file);
        defined_by_[unit].insert(names.begin(), names.end());
      }
    }
  }

  void follow_imports() {
    codegraph::Imports imports(*codebase_);
    for (const auto& [file, consumers] : owners_) {
      const syntax::References& references = imports.references_of(*file);
      for (const auto* imported : imports.imported_by(*file)) {
        if (has_default_export(*imported))
          add(file, imported, codegraph::without_ending(file_name_of(imported->path())), 0);
      }
      for (const auto* visible : imports.visible_from(*file)) {
        if (!definitions_.contains(visible)) continue;
        for (const auto& name : definitions_.at(visible)) {
          const bool is_own =
              defined_by_[*consumers.begin()].contains(name) && !references.foreign.contains(name);
          if (is_used(name, references) && !is_own) add(file, visible, name, 0);
        }
      }
    }
  }

  void follow(const std::set<Trace::Call>& calls) {
    for (const auto& call : calls) {
      const codegraph::SourceFile* called = codebase_->find(call.file);
      if (called == nullptr) continue;
      const auto& functions = called->outline.functions;
      const auto function = std::ranges::find(functions, call.line, &syntax::Function::line);
      if (function == functions.end()) continue;
      add(codebase_->find(call.caller), called, function->name, 1);
    }
  }

  [[nodiscard]] std::vector<Dependency> dependencies(const std::vector<Unit>& units) const {
    std::vector<Dependency> found;
    for (const auto& [sides, calls] : crossing_) {
      Strings symbols;
      for (const auto& [name, count] : calls) symbols.push_back(name);
      std::ranges::stable_sort(symbols, std::greater<>(),
                               [&counts = calls](const auto& name) { return counts.at(name); });
      found.push_back({units[sides.first].name, units[sides.second].name, symbols});
    }
    return found;
  }

 private:
  void add(const codegraph::SourceFile* user, const codegraph::SourceFile* used,
           const std::string& name, int calls) {
    if (!owners_.contains(user) || !owners_.contains(used)) return;
    for (const std::size_t consumer : owners_.at(user)) {
      for (const std::size_t producer : owners_.at(used)) {
        if (!owners_.at(used).contains(consumer) && !owners_.at(user).contains(producer))
          crossing_[{producer, consumer}][name.substr(0, name.find(".__"))] += calls;
      }
    }
  }

  const codegraph::Codebase* codebase_;
  std::map<const codegraph::SourceFile*, std::set<std::size_t>> owners_;
  std::map<const codegraph::SourceFile*, Strings> definitions_;
  std::map<std::size_t, std::set<std::string>> defined_by_;
  std::map<std::pair<std::size_t, std::size_t>, std::map<std::string, int>> crossing_;
};

}  // namespace

Sighting sighting_of(const Dependency& dependency, const codegraph::SourceFiles& producer,
                     const codegraph::SourceFiles& consumer, const Trace& trace,
                     const std::string& test) {
  const auto traced = trace.tests.find(test);
  if (traced == trace.tests.end()) return Sighting::unknown;
  const auto holds = [](const codegraph::SourceFiles& files, const std::string& path) {
    return std::ranges::binary_search(files, path, {}, &codegraph::SourceFile::path);
  };
  for (const auto& call : traced->second.calls) {
    if (holds(consumer, call.caller) && holds(producer, call.file)) return Sighting::call;
  }
  bool ran_producer = false;
  bool any_function_crosses = false;
  for (const auto* file : producer) {
    const auto lines = traced->second.lines.find(file->path());
    const bool ran = lines != traced->second.lines.end();
    ran_producer = ran_producer || ran;
    for (const auto& function : file->outline.functions) {
      if (!dependency.takes_in(function.name)) continue;
      any_function_crosses = true;
      if (ran && std::ranges::any_of(lines->second, [&](int line) {
            return function.line <= line && line <= function.last_line;
          }))
        return Sighting::unknown;
    }
  }
  // A subprocess is not traced, and nor is the use of a constant.
  return ran_producer && any_function_crosses ? Sighting::apart : Sighting::unknown;
}

bool Dependency::takes_in(const std::string& function) const {
  const std::string name = replace_all(function, "::", ".") + ".";
  return std::ranges::any_of(symbols,
                             [&](const auto& symbol) { return name.starts_with(symbol + "."); });
}

std::vector<Dependency> find_dependencies(const codegraph::Codebase& codebase,
                                          const std::vector<Unit>& units, const Trace& trace) {
  Finder finder(codebase, units);
  finder.follow_imports();
  finder.follow(trace.loading);
  for (const auto& [id, test] : trace.tests) finder.follow(test.calls);
  return finder.dependencies(units);
}

}  // namespace handoff::discover
