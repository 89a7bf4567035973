#pragma once

#include <map>

#include "syntax/declarations.hpp"

namespace handoff::regression {

/// Declarations of test files that cannot work any more, by file.
using Stale = std::map<std::string, std::set<std::size_t>>;

struct TestFile {
  const syntax::SourceText* source = nullptr;
  bool holds_code = false;       ///< so only the tests in it can be stale
  syntax::Words gone;            ///< the names that it can no longer use
  std::set<std::size_t> broken;  ///< declarations that are known to be stale
};

/// The declarations that use a name that is gone, or are broken, and all that rely on those: their
/// users in any of `files`, their members, and the tests that a stale set-up prepares.
Stale find_stale(const std::vector<TestFile>& files);

/// The innermost declarations at the lines of this file that a compiler names, with what it says
/// there.
std::map<std::size_t, std::string> blamed_by(const std::string& message,
                                             const syntax::SourceText& file);

}  // namespace handoff::regression
