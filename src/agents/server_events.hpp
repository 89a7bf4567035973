#pragma once

#include <functional>

#include "core/text.hpp"
#include "sys/process.hpp"

namespace handoff::agents {

/// Cuts a stream of server-sent events, which arrives in pieces, into events.
class ServerEvents {
 public:
  /// It gets each event's whole text, and its data.
  using Listener = std::function<void(const std::string& event, const std::string& data)>;

  explicit ServerEvents(Listener listener) : listener_(std::move(listener)) {}

  void read(std::string_view bytes);
  /// Some servers leave out the blank line after their last event.
  void finish();

 private:
  void read_line(std::string_view line);

  Listener listener_;
  sys::LineBuffer lines_;
  std::string event_;
  Strings data_;
};

}  // namespace handoff::agents
