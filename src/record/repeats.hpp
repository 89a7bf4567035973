#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "sys/json_fwd.hpp"

namespace handoff::record {

/// Each request to a model repeats the conversation so far. This takes out of a request the runs of
/// items, or of characters, that an earlier one had at the same place. docs/agents.md has the
/// form, and how to put them back.
class Repeats {
 public:
  /// Leaves in `body` what is new in request `number`, and returns what it took out.
  Json take_from(Json& body, int number);

 private:
  struct Sequence;
  /// Where a piece was last seen.
  struct Sighting {
    std::shared_ptr<const Sequence> sequence;
    std::size_t position = 0;
  };
  /// A list's items, or a text's lines.
  struct Sequence {
    int request = 0;
    std::vector<const Sighting*> pieces;  ///< the same for pieces that are equal
    std::vector<std::size_t> starts;      ///< of each, and the end, in items or characters
  };

  void visit(Json& value, Json& at, int number, Json& repeats);
  /// Which of the pieces are new.
  std::vector<bool> match(const std::vector<std::string>& pieces, bool is_text, const Json& at,
                          int number, Json& repeats);

  /// By place, and then by the piece's hash.
  std::map<std::string, std::unordered_map<std::string, Sighting>> seen_;
};

}  // namespace handoff::record
