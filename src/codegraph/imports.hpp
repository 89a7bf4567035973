#pragma once

#include <map>
#include <set>
#include <string>

#include "codegraph/codebase.hpp"
#include "syntax/references.hpp"

namespace handoff::codegraph {

/// Follows import statements to the project's own files, without any compiler's help.
class Imports {
 public:
  explicit Imports(const Codebase& codebase);

  const syntax::References& references_of(const SourceFile& file);
  SourceFiles imported_by(const SourceFile& file);
  /// The files whose definitions `file` can name: those that it imports, those that they pass on
  /// (as `__init__.py` or a header does), and those that its language shows without an import.
  std::set<const SourceFile*> visible_from(const SourceFile& file);

 private:
  void note_package(const std::string& manifest);
  [[nodiscard]] SourceFiles resolve(const SourceFile& from, const std::string& import) const;
  [[nodiscard]] SourceFiles in_package(const std::string& import, bool with_folders_below) const;
  [[nodiscard]] SourceFiles modules_ending_in(const std::string& ending) const;
  [[nodiscard]] SourceFiles rust_modules(const SourceFile& from, const std::string& name) const;

  const Codebase* codebase_;
  std::multimap<std::string, const SourceFile*> by_module_name_;
  std::map<std::string, SourceFiles> by_folder_;
  std::map<std::string, std::string> packages_;  ///< the folder of each Go module or npm package
  std::map<const SourceFile*, syntax::References> references_;
};

}  // namespace handoff::codegraph
