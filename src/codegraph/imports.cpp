#include "codegraph/imports.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "sys/json.hpp"

namespace handoff::codegraph {
namespace {

bool is_header(const SourceFile& file) {
  return file.language == Language::cpp && file.path().substr(file.path().rfind('.'))[1] == 'h';
}

bool stands_for_its_folder(const SourceFile& file) {
  const std::string stem = without_ending(file_name_of(file.path()));
  return (file.language == Language::python && stem == "__init__") ||
         (file.language == Language::javascript && stem == "index") ||
         (file.language == Language::rust && has(Strings{"mod", "lib", "main"}, stem));
}

/// The path by which it is imported.
std::string module_of(const SourceFile& file) {
  if (!stands_for_its_folder(file)) return without_ending(file.path());
  const std::string folder = parent_of(file.path());
  const bool is_crate = file.language == Language::rust && file_name_of(folder) == "src";
  return is_crate ? replace_all(parent_of(folder), "-", "_") : folder;
}

}  // namespace

Imports::Imports(const Codebase& codebase) : codebase_(&codebase) {
  for (const auto& file : codebase.files()) {
    by_module_name_.emplace(file_name_of(module_of(file)), &file);
    if (!file.is_test) by_folder_[parent_of(file.path())].push_back(&file);
  }
  for (const auto& path : codebase.paths()) {
    if (has(Strings{"go.mod", "package.json"}, file_name_of(path)) &&
        !contains(path, "node_modules/"))
      note_package(path);
  }
}

void Imports::note_package(const std::string& manifest) {
  const std::string text = codebase_->store().read(codebase_->tree(), manifest).value_or("");
  packages_[text_of(parse_object(text), "name")] = parent_of(manifest);
  for (const auto& line : split(text, '\n')) {
    if (line.starts_with("module ") && shell_words(line).size() > 1)
      packages_[shell_words(line)[1]] = parent_of(manifest);
  }
  packages_.erase("");
}

const syntax::References& Imports::references_of(const SourceFile& file) {
  if (!references_.contains(&file))
    references_[&file] = syntax::references_in(file.path(), file.text);
  return references_.at(&file);
}

SourceFiles Imports::modules_ending_in(const std::string& ending) const {
  SourceFiles found;
  for (auto [each, end] = by_module_name_.equal_range(file_name_of(ending)); each != end; ++each) {
    if (("/" + module_of(*each->second)).ends_with("/" + ending)) found.push_back(each->second);
  }
  return found;
}

SourceFiles Imports::in_package(const std::string& import, bool with_folders_below) const {
  SourceFiles found;
  for (const auto& [name, root] : packages_) {
    if (!is_within(import, name)) continue;
    const std::string wanted =
        with_folders_below ? root : normalize_path(root + import.substr(name.size()));
    for (const auto& [folder, files] : by_folder_) {
      if (with_folders_below ? is_within(folder, wanted) : folder == wanted)
        found.insert(found.end(), files.begin(), files.end());
    }
  }
  return found;
}

SourceFiles Imports::rust_modules(const SourceFile& from, const std::string& name) const {
  if (name != "crate" && name != "super") return modules_ending_in(name);
  SourceFiles found;
  for (std::string folder = parent_of(from.path()); folder != "."; folder = parent_of(folder)) {
    for (const char* ending : {".rs", "/mod.rs", "/lib.rs", "/main.rs"}) {
      if (const auto* file = codebase_->find(folder + ending)) found.push_back(file);
    }
  }
  return found;
}

SourceFiles Imports::resolve(const SourceFile& from, const std::string& import) const {
  if (from.language == Language::go) return in_package(import, false);
  if (from.language == Language::rust) return rust_modules(from, import);
  std::string module = syntax::is_source(import) ? without_ending(import) : import;
  if (from.language == Language::javascript && module.ends_with("/index"))
    module = parent_of(module);
  if (import.starts_with('.')) {
    module = normalize_path(parent_of(from.path()) + "/" + module);
    SourceFiles found = modules_ending_in(module);
    std::erase_if(found, [&](const auto* file) { return module_of(*file) != module; });
    return found;
  }
  if (from.language == Language::javascript) {
    if (SourceFiles found = in_package(import, true); !found.empty()) return found;
    if (!contains(module, "/")) return {};
    if (module.find('/') == 1) module.erase(0, 2);  // an alias for the source folder: "@/", "~/"
  }
  SourceFiles found = modules_ending_in(module);
  if (from.language == Language::python) {
    // `import json` does not find the json.py inside a package.
    std::erase_if(found, [&](const auto* file) {
      const std::string whole = module_of(*file);
      return codebase_->find(whole.substr(0, whole.size() - module.size()) + "__init__.py") &&
             whole != module;
    });
  }
  for (const auto& [folder, files] : by_folder_) {
    if (from.language == Language::java && ("/" + folder).ends_with("/" + module))
      found.insert(found.end(), files.begin(), files.end());
  }
  return found;
}

SourceFiles Imports::imported_by(const SourceFile& file) {
  SourceFiles all;
  for (const auto& import : references_of(file).imports)
    std::ranges::copy(resolve(file, import), std::back_inserter(all));
  return all;
}

std::set<const SourceFile*> Imports::visible_from(const SourceFile& file) {
  std::set<const SourceFile*> visible;
  for (SourceFiles pending{&file}; !pending.empty();) {
    const SourceFile& from = *pending.back();
    pending.pop_back();
    for (const auto* found : imported_by(from)) {
      if (visible.insert(found).second && (stands_for_its_folder(*found) || is_header(*found)))
        pending.push_back(found);
    }
  }
  const bool is_linked = file.language == Language::c || file.language == Language::cpp;
  const bool sees_its_folder = file.language == Language::go || file.language == Language::java;
  for (const auto& [folder, files] : by_folder_) {
    if (!is_linked && !(sees_its_folder && folder == parent_of(file.path()))) continue;
    for (const auto* other : files) {
      if (!is_header(*other)) visible.insert(other);
    }
  }
  return visible;
}

}  // namespace handoff::codegraph
