#include "regression/gone_names.hpp"

#include <algorithm>
#include <map>

#include "core/paths.hpp"
#include "syntax/language.hpp"

namespace handoff::regression {
namespace {

using syntax::Declaration;
using syntax::Words;

/// All that a file declares under one qualified name: overloads, a type and its `impl`s.
struct Declared {
  std::string name;
  std::string owner;
  Words parameters;
  Words labels;
  std::size_t arity = 0;
  bool is_defined = false;  ///< and not just imported
};

std::map<std::string, Declared> declared_in(const syntax::SourceText* file) {
  std::map<std::string, Declared> found;
  for (std::size_t index = 0; file != nullptr && index < file->declarations.size(); ++index) {
    const Declaration& each = file->declarations[index];
    if (each.is_test || each.name.empty()) continue;
    Declared& declared = found[file->qualified_name(index)];
    // Of `exports.total` or `Stack<T>`, the word that a test would use.
    const std::string plain = each.name.substr(0, each.name.find('<'));
    declared.name = plain.substr(plain.find_last_of(".:") + 1);
    declared.owner = each.parent ? file->declarations[*each.parent].name : each.receiver;
    declared.labels.insert(each.labels.begin(), each.labels.end());
    declared.owner.resize(std::min(declared.owner.size(), declared.owner.find('<')));
    declared.parameters.insert(each.parameters.begin(), each.parameters.end());
    declared.arity += each.arity;
    declared.is_defined = declared.is_defined || each.kind != Declaration::Kind::import;
  }
  return found;
}

/// The words by which a file can be imported: its own name, and those of its folders.
Words module_words(const std::string& path) {
  return syntax::words_in(replace_all(path.substr(0, path.rfind('.')), "-", "_"));
}

std::ptrdiff_t deprecations_in(std::string_view text) {
  return std::ranges::count_if(split(lower_case(text), '\n'),
                               [](const std::string& line) { return contains(line, "deprecat"); });
}

bool is_about_a_name(const TestResult& failure) {
  static const Strings signs{"AttributeError",      "TypeError",         "ImportError",
                             "ModuleNotFoundError", "is not a function", "is not a constructor",
                             "Cannot find module",  "o such file",       "can't open file"};
  return failure.outcome == Outcome::unloadable ||
         std::ranges::any_of(signs,
                             [&](const auto& sign) { return contains(failure.message, sign); });
}

}  // namespace

GoneNames::GoneNames(const std::vector<CodeChange>& changes) {
  Words added;
  for (const auto& change : changes) compare(change, added);
  std::erase_if(definitions_, [&](const Definition& each) { return added.contains(each.name); });
  std::erase_if(labels_, [&](const std::string& label) {
    return label == "/" || std::ranges::any_of(changes, [&](const CodeChange& each) {
             return each.after != nullptr && contains(each.after->text, label);
           });
  });
}

void GoneNames::compare(const CodeChange& change, Words& added) {
  if (change.before != nullptr) deprecations_ended_ += deprecations_in(change.before->text);
  if (change.after != nullptr) deprecations_ended_ -= deprecations_in(change.after->text);
  const auto before = declared_in(change.before);
  const auto after = declared_in(change.after);
  for (const auto& [key, now] : after) {
    if (!before.contains(key)) added.insert(now.name);
  }
  const Words modules = module_words(change.path);
  for (const auto& [key, was] : before) {
    if (const auto now = after.find(key); now != after.end()) {
      if (!now->second.is_defined) continue;
      std::ranges::set_difference(was.parameters, now->second.parameters,
                                  std::inserter(names_, names_.end()));
      if (now->second.arity < was.arity) names_.insert(was.name);
      continue;
    }
    names_.insert(was.name);
    // An operator is used without its name.
    if (was.name.starts_with("__") && !was.owner.empty()) names_.insert(was.owner);
    if (was.is_defined && was.owner.empty() && (change.is_deleted || !modules.contains(was.name)))
      definitions_.push_back({was.name, change.path});
    for (const auto& label : was.labels) {
      if (label.starts_with('/')) labels_.push_back(label.substr(0, label.find_first_of("<{:")));
    }
  }
  if (!change.is_deleted) return;
  files_.push_back(file_name_of(change.path));
  if (change.before == nullptr) return;
  const std::string stem = files_.back().substr(0, files_.back().find('.'));
  const bool is_its_folder = syntax::language_of(change.path) == Language::go ||
                             has(Strings{"__init__", "index", "mod", "lib"}, stem);
  names_.insert(replace_all(is_its_folder ? file_name_of(parent_of(change.path)) : stem, "-", "_"));
}

Words GoneNames::meant_by(const syntax::SourceText& test_file) const {
  const Words words = syntax::words_in(replace_all(test_file.text, "-", "_"));
  Words own;
  for (const auto& each : test_file.declarations) {
    if (each.kind != Declaration::Kind::import) own.insert(each.name);
  }
  Words meant;
  for (const auto& [name, path] : definitions_) {
    if (own.contains(name)) continue;
    // A Rust test names its crate, which no path holds.
    const bool sees_it = parent_of(path) == parent_of(test_file.path) ||
                         syntax::language_of(path) == Language::rust ||
                         std::ranges::any_of(module_words(path), [&](const auto& word) {
                           return words.contains(word);
                         });
    if (sees_it) meant.insert(name);
  }
  return meant;
}

Words GoneNames::missed_by(const TestResult& failure) const {
  Words missed;
  if (!is_about_a_name(failure)) return missed;
  // Only what an error says counts, and not the lines of source that it quotes.
  std::string said;
  for (const auto& line : split(failure.message, '\n')) {
    if (!contains(line.substr(0, 8), "|") && !trim(line).starts_with("at ") &&
        !trim(line).starts_with("-->"))
      said += replace_all(line, "-", "_") + "\n";
  }
  std::ranges::set_intersection(names_, syntax::words_in(said),
                                std::inserter(missed, missed.end()));
  return missed;
}

bool GoneNames::explains(const TestResult& failure, std::string_view test) const {
  const auto is_missed = [&](const std::string& file) {
    return contains(failure.message, file) && contains(test, file);
  };
  return (is_about_a_name(failure) && std::ranges::any_of(files_, is_missed)) ||
         std::ranges::any_of(labels_,
                             [&](const std::string& label) { return contains(test, label); }) ||
         (deprecations_ended_ > 0 && deprecations_in(test) > 0);
}

}  // namespace handoff::regression
