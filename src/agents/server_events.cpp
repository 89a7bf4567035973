#include "agents/server_events.hpp"

#include <utility>

namespace handoff::agents {

void ServerEvents::read(std::string_view bytes) {
  lines_.feed(bytes, [&](std::string_view line) { read_line(line); });
}

void ServerEvents::finish() {
  lines_.feed("\n\n", [&](std::string_view line) {
    if (!line.empty() || !event_.empty()) read_line(line);
  });
}

void ServerEvents::read_line(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  event_.append(line).push_back('\n');
  if (line.starts_with("data:")) data_.push_back(trim(line.substr(5)));
  if (line.empty()) listener_(std::exchange(event_, {}), join(std::exchange(data_, {}), "\n"));
}

}  // namespace handoff::agents
