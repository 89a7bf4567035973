#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/text.hpp"

namespace handoff::discover {

/// A CODEOWNERS file, as GitHub and GitLab read it.
class CodeOwners {
 public:
  /// Where the file may lie, in the order in which it is sought.
  static const Strings& places();

  explicit CodeOwners(std::string_view text);

  /// A name for those who own `path`, by the last rule that matches; "" if nobody does.
  [[nodiscard]] std::string owner_of(const std::string& path) const;

 private:
  struct Rule {
    std::string pattern;
    std::string owner;
  };
  std::vector<Rule> rules_;
};

}  // namespace handoff::discover
