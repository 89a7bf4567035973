#include "hook/command.hpp"

#include <algorithm>

#include "hook/hosts.hpp"
#include "sys/environment.hpp"
#include "sys/error.hpp"
#include "sys/platform.hpp"

namespace handoff::hook {
namespace {

/// By name if it can be, since settings are often committed.
std::string our_program() {
  const Path self = fs::canonical(sys::own_program());
  std::error_code absent;
  return fs::equivalent(sys::which("handoff").value_or(""), self, absent) ? "handoff"
                                                                          : self.string();
}

}  // namespace

std::string command_for(const std::string& host, const Strings& flags) {
  Strings words{our_program(), "hook", "run"};
  if (const Host* agent = find_host(host); agent == nullptr || agent->is_named)
    words.push_back(host);
  append(words, flags);
  return shell_join(words);
}

bool mentions_hook(const std::string& text) {
  return contains(text, "handoff") && contains(text, " hook run");
}

bool is_ours(const Path& file, const std::string& command) {
  if (!mentions_hook(command)) return false;
  const Strings words = shell_words(command);
  const auto is_option = [](const std::string& word) {
    return has(host_names(), word) || word.starts_with("--");
  };
  if (words.size() >= 3 && words[1] == "hook" && shell_join(words) == command &&
      std::all_of(words.begin() + 3, words.end(), is_option))
    return true;
  throw UsageError(
      file.string() + " already runs the hook in a way of its own, so it was left alone",
      "Edit this there: " + trim(command));
}

}  // namespace handoff::hook
