#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/outcome.hpp"
#include "runners/ctest_entries.hpp"

namespace handoff::runners {

constexpr std::string_view gtest_filter_flag = "--gtest_filter=";

/// Our ids, by GoogleTest's names. An entry of another kind is one case, with the name "".
using CTestCases = std::map<std::string, std::string>;

struct CTestJob {
  CTestEntry entry;
  CTestCases pending;     ///< selected, and without a result
  std::size_t cases = 0;  ///< selected or not
};

/// Gives each pending case a result. The entries run in one `ctest`, because a fixture may start a
/// server or write to /tmp, and those end with the sandbox.
void run_ctest_group(RunContext& context, const Launch& ctest, std::vector<CTestJob> jobs,
                     TestReport& report);

}  // namespace handoff::runners
