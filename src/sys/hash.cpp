#include "sys/hash.hpp"

#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace handoff::sys {

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const unsigned char byte : digest) hex += {digits[byte >> 4U], digits[byte & 0xFU]};
  return hex;
}

std::string file_safe(const std::string& name) {
  constexpr std::size_t longest = 60;
  std::string safe = name.substr(0, longest);
  std::ranges::replace_if(
      safe,
      [](unsigned char letter) {
        return std::isalnum(letter) == 0 && letter != '_' && letter != '-';
      },
      '_');
  if (safe != name) safe += "-" + short_hash(name).substr(0, 6);
  return safe;
}

}  // namespace handoff::sys
