#pragma once

#include <map>
#include <string>
#include <vector>

#include "sys/files.hpp"

namespace handoff::agents {

using Fields = std::map<std::string, std::string>;

/// The texts that agents are given: the files of assets/prompts, less those that a user overrides.
class Prompts {
 public:
  /// A later folder wins. Throws UsageError for a file or a `{{field}}` that we do not have.
  explicit Prompts(const std::vector<Path>& overrides = {});

  /// What a field holds is never read as a template.
  [[nodiscard]] std::string fill(const std::string& name, const Fields& fields = {}) const;
  [[nodiscard]] const std::map<std::string, std::string>& templates() const { return templates_; }

 private:
  std::map<std::string, std::string> templates_;
};

}  // namespace handoff::agents
