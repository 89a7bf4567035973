#pragma once

#include "core/paths.hpp"
#include "runners/run_context.hpp"
#include "sys/json_fwd.hpp"

namespace handoff::runners {

/// One test binary, or a library's documentation tests.
struct CargoTarget {
  std::string flag;    ///< with which cargo picks it, and its namesakes in other packages
  std::string source;  ///< its root file
  bool is_doc = false;
  bool has_modules_beside = false;  ///< src/lib.rs and src/main.rs, unlike tests/x.rs
  bool has_tests = true;            ///< false for an example that is only built
  std::string package;              ///< as `--package` takes it

  [[nodiscard]] std::string scope() const {
    return has_modules_beside ? parent_of(source) : source;
  }
};

/// From cargo's description of it, in metadata or in a message.
CargoTarget target_from(const Json& description, const RunContext& context);
/// Those of `cargo metadata` that the context's command takes.
std::vector<CargoTarget> targets_in(const Json& metadata, const RunContext& context);

/// `parser::tests::empty` in src/lib.rs is `src/parser.rs::tests::empty`, and the documentation
/// test `src/a.rs - f (line 3)` is `src/a.rs::doc::f[line 3]`.
std::string id_of(const RunContext& context, const CargoTarget& target, std::string name);

}  // namespace handoff::runners
