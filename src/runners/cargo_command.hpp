#pragma once

#include <string>

#include "core/text.hpp"

namespace handoff::runners {

/// A user's `cargo test ...`, taken apart. Targets run one at a time, because two of them may have
/// tests of the same name, so the flags that choose packages and targets become filters.
class CargoCommand {
 public:
  explicit CargoCommand(const std::string& command);

  /// Without those flags, and without what follows `--`.
  [[nodiscard]] std::string script() const { return join(kept_, " "); }
  [[nodiscard]] const Strings& harness_args() const { return harness_args_; }
  [[nodiscard]] bool takes_package(const std::string& name) const;
  /// `kind` is lib, doc, bin, test, example or bench.
  [[nodiscard]] bool takes_target(const std::string& kind, const std::string& name) const;

 private:
  Strings kept_;
  Strings harness_args_;
  Strings packages_;
  Strings excluded_;
  Strings targets_;  ///< patterns like "bin/*"
};

}  // namespace handoff::runners
