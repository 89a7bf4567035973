#pragma once

#include "regression/sources.hpp"

namespace handoff::regression {

/// The new test that stands in the place of one that is gone.
struct Successor {
  std::string test;
  bool is_edited = false;  ///< in more than its name
};

/// Pairs tests that are gone with new ones, one to one: another case of the same test, a test of
/// the same name elsewhere, or one that differs in its name and in one short stretch.
std::map<std::string, Successor> find_successors(const Strings& gone, Sources& before,
                                                 const Strings& added, Sources& after,
                                                 std::string_view separators);

}  // namespace handoff::regression
