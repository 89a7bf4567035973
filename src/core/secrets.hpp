#pragma once

#include <cstddef>
#include <map>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "core/text.hpp"

namespace handoff {

/// Values that must not be shown, stored or sent. It is safe to share between threads.
class Secrets {
 public:
  /// Keeps the value if it is a secret, and any password that it holds as an address does.
  void learn(const std::string& name, const std::string& value);
  void learn(const std::map<std::string, std::string>& variables);
  /// The same for the text of a `.env` file, where a random value is a secret under any name.
  void learn_file(std::string_view text);

  /// `text` with "[secret NAME]" for each secret, and for what a cut has left of one.
  [[nodiscard]] std::string mask(std::string_view text) const;
  [[nodiscard]] bool empty() const;

 private:
  struct Place {
    std::string_view secret;
    std::string_view name;
    std::size_t offset = 0;
  };
  void keep(const std::string& name, const std::string& value);
  void learn_address(const std::string& name, const std::string& address);

  mutable std::shared_mutex mutex_;
  std::map<std::string, std::string> names_;                 ///< by value
  std::unordered_multimap<std::string_view, Place> places_;  ///< by the few bytes that start there
};

/// All that this process has come across. `printable` masks them.
Secrets& known_secrets();

/// `.env`, `.env.local` or `prod.env`, but not `.env.example`.
bool is_env_file(std::string_view path);
/// An address without its password, or the token that stands in its user's place.
std::string without_password(const std::string& address);

}  // namespace handoff
