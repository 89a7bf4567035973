#pragma once

#include <string>
#include <vector>

#include "core/selector.hpp"
#include "runners/run_context.hpp"

namespace handoff::runners {

struct GoModule {
  std::string folder;
  std::string path;          ///< by which it is imported
  bool is_left_out = false;  ///< by the go.work above it
  Strings selectors;         ///< those that it serves
};

/// Every module of the tree, outer ones first. As with `./...`, a folder takes in the modules
/// below it that go.work lists; or with no go.work, all of them unless it lies in one itself.
std::vector<GoModule> go_modules(const RunContext& context, const Selection& selection);

/// The folder of the package with this import path.
std::string folder_of_package(const std::vector<GoModule>& modules, const std::string& package);

}  // namespace handoff::runners
