#pragma once

#include <string>
#include <vector>

#include "runners/run_context.hpp"
#include "sys/json_fwd.hpp"

namespace handoff::runners {

/// One test as CTest knows it: a command, which may hold many GoogleTest cases.
struct CTestEntry {
  std::string name;
  std::string declared_in;
  Strings command;  ///< empty if its program does not exist
  bool will_fail = false;
  Strings needs;     ///< the entries that have to run before it
  Strings fixtures;  ///< those that it requires, sets up or cleans up
};

/// The entries of `ctest --show-only=json-v1`, in groups that fixtures or DEPENDS tie together.
std::vector<std::vector<CTestEntry>> entry_groups(const RunContext& context, const Json& listing);

}  // namespace handoff::runners
