#pragma once

#include "core/outcome.hpp"
#include "syntax/declarations.hpp"

namespace handoff::regression {

/// A file of the code, before and after a change. Either is null if it is absent or not source.
struct CodeChange {
  std::string path;
  const syntax::SourceText* before = nullptr;
  const syntax::SourceText* after = nullptr;
  bool is_deleted = false;
};

/// The names that a change took out of the code. A test that uses one has lost what it tested.
class GoneNames {
 public:
  explicit GoneNames(const std::vector<CodeChange>& changes);

  /// Those that this test file can only mean: definitions that went nowhere else, from a module
  /// that it names.
  [[nodiscard]] syntax::Words meant_by(const syntax::SourceText& test_file) const;
  /// Those that a failure says are missing. This takes in what has only moved, methods, parameters,
  /// fields and modules, whose names are too common to go by alone.
  [[nodiscard]] syntax::Words missed_by(const TestResult& failure) const;
  /// Whether a test that fails so was about what the change took out: it names a deleted file that
  /// the failure misses, a route whose handler is gone, or a deprecation while the change ends one.
  [[nodiscard]] bool explains(const TestResult& failure, std::string_view test) const;

 private:
  struct Definition {
    std::string name;

    std::string path;
  };

  void compare(const CodeChange& change, syntax::Words& added);

  std::vector<Definition> definitions_;
  syntax::Words names_;
  Strings files_;
  Strings labels_;
  std::ptrdiff_t deprecations_ended_ = 0;
};

}  // namespace handoff::regression
