#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "sys/environment.hpp"

namespace handoff::sys {

/// Which folders have moved where. With no sandbox to show a copy at the path of its original, all
/// that names that path has to name the copy.
class Relocation {
 public:
  /// The first move of a folder holds, and that of an inner folder comes before an outer one's.
  void add(const Path& from, const Path& to);

  /// A path, a variable's value or a script, with each absolute path in it moved.
  [[nodiscard]] std::string of(std::string_view text) const;
  void apply_to(Environment& env) const;

 private:
  /// What takes the place of the first `length` bytes of a text.
  struct Move {
    std::size_t length = 0;
    std::string to;
  };

  [[nodiscard]] std::optional<Move> move_as_written(std::string_view text) const;
  [[nodiscard]] std::optional<Move> move_through_links(std::string_view text) const;

  std::map<std::string, std::string, std::greater<>> moves_;
};

}  // namespace handoff::sys
