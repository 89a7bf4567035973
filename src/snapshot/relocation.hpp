#pragma once

#include <map>
#include <string>

#include "sys/environment.hpp"

namespace handoff::snapshot {

/// Which folders have moved where. With no sandbox to show a copy at the path of its original, all
/// that names that path has to name the copy.
class Relocation {
 public:
  /// The first move of a folder holds, and that of an inner folder comes before an outer one's.
  void add(const Path& from, const Path& to);

  [[nodiscard]] std::string of(const std::string& text) const;
  /// A path stays as it is if it exists only where it was.
  void apply_to(sys::Environment& env) const;

 private:
  std::map<std::string, std::string, std::greater<>> moves_;
};

}  // namespace handoff::snapshot
