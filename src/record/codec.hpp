#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/history.hpp"

namespace handoff::record {

/// One line of a journal, without its line end. `time` is in seconds since 1970.
std::string encode(const Event& event, double time);
/// Nothing for a kind of event that only a later version knows. Throws UsageError on damage.
std::optional<Event> decode(std::string_view line);

/// A test report as the cache keeps it.
struct StoredAnswer {
  TestReport report;
  Strings notes;
  Strings inputs;       ///< files and folders outside the tree, on which it rests
  std::string stamp;    ///< of those, as they were
  std::string history;  ///< of the commits and tags around the tree, if the tests looked at them
  bool mixed = false;   ///< two runs disagreed, so neither is kept
};

std::string encode(const StoredAnswer& answer);
/// Nothing if it is damaged.
std::optional<StoredAnswer> decode_answer(std::string_view text);

}  // namespace handoff::record
