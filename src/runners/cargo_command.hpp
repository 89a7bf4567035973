#pragma once

#include <string>

#include "core/text.hpp"

namespace handoff::runners {

/// A user's `cargo test ...`, taken apart, so that it can be put together for fewer targets.
class CargoCommand {
 public:
  explicit CargoCommand(const std::string& command);

  /// Without the flags that choose packages and targets, and without what follows `--`.
  [[nodiscard]] std::string script() const { return join(kept_, " "); }
  /// `cargo metadata`, for the same workspace.
  [[nodiscard]] std::string metadata_script() const;
  [[nodiscard]] const Strings& package_flags() const { return package_flags_; }
  [[nodiscard]] const Strings& target_flags() const { return target_flags_; }
  /// Without those that choose threads or a format.
  [[nodiscard]] const Strings& harness_args() const { return harness_args_; }

  [[nodiscard]] bool takes_package(const std::string& name, bool is_default) const;
  /// `kind` is lib, doc, bin, test, example or bench. `is_tested` is the manifest's `test`.
  [[nodiscard]] bool takes_target(const std::string& kind, const std::string& name,
                                  bool is_tested) const;

 private:
  void note(const std::string& flag, const std::string& value);

  Strings kept_;
  Strings harness_args_;
  Strings package_flags_;
  Strings target_flags_;
  Strings packages_;
  Strings excluded_;
  Strings targets_;  ///< patterns like "bin/*"
  std::string manifest_;
};

}  // namespace handoff::runners
