#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace handoff {

/// What the project's own code did while its tests ran. Only Python is traced.
struct Trace {
  struct Call {
    std::string caller;  ///< the file; empty for code outside the tree
    std::string file;
    int line = 0;  ///< the first of the function that was called

    auto operator<=>(const Call&) const = default;
  };
  struct Test {
    std::set<Call> calls;  ///< from one file into another
    std::map<std::string, std::vector<int>> lines;
  };

  std::set<Call> loading;  ///< every call made during an import, or while tests were collected
  std::map<std::string, Test> tests;
};

}  // namespace handoff
