#pragma once

#include "runners/runner.hpp"

/// What the jest and vitest runners share.
namespace handoff::runners {

/// The context's command, with the project's own programs on its PATH.
Launch node_launch(const RunContext& context);
Toolchain node_toolchain(const TestSettings& settings, const sys::Environment& env);
Inputs node_inputs(const RunContext& context);
const Strings& node_test_files();
/// Both frameworks take a file and a pattern for the name.
Strings node_arguments_for(const std::string& id);

}  // namespace handoff::runners
