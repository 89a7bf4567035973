#pragma once

#include <vector>

#include "core/outcome.hpp"
#include "core/selector.hpp"
#include "runners/cargo_targets.hpp"

namespace handoff::runners {

/// A test binary, or rustdoc, with the folder, variables and arguments that cargo gives it.
struct CargoProgram {
  CargoTarget target;
  Launch launch;
};

/// Has `cargo test` build what the selection may need, and note each program instead of starting
/// it. The command's packages are built together, since that decides their features. A target that
/// does not build becomes a fault in `report`.
std::vector<CargoProgram> build_with_cargo(RunContext& context, const Selection& selection,
                                           TestReport& report);

/// The fault of a target whose compiler, or rustdoc, ended like this.
Fault failed_build(const CargoTarget& target, const sys::Exit& exit, const std::string& errors);

}  // namespace handoff::runners
