#include "agents/reply.hpp"

#include "sys/json.hpp"

namespace handoff::agents {
namespace {

/// The answer comes last, so only this much of a reply is searched: the search is quadratic at
/// worst.
constexpr std::size_t searched_bytes = 64 << 10;

/// The length of the text up to the brace that closes its first one, or 0.
std::size_t braced_length(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (in_string && text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      in_string = !in_string;
    } else if (!in_string && text[at] == '{') {
      ++depth;
    } else if (!in_string && text[at] == '}' && --depth == 0) {
      return at + 1;
    }
  }
  return 0;
}

}  // namespace

Json last_object_in(std::string_view reply) {
  if (reply.size() > searched_bytes) reply.remove_prefix(reply.size() - searched_bytes);
  Json last;
  for (auto at = reply.find('{'); at != std::string_view::npos; at = reply.find('{')) {
    reply.remove_prefix(at);
    const std::size_t length = braced_length(reply);
    Json object = parse_object(reply.substr(0, length));
    reply.remove_prefix(object.is_null() ? 1 : length);
    if (!object.is_null()) last = std::move(object);
  }
  return last;
}

}  // namespace handoff::agents
