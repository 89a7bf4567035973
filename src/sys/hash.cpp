#include "sys/hash.hpp"

#include <mbedtls/md.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace handoff::sys {

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, 32> digest{};
  mbedtls_md(mbedtls_md_info_from_type(MBEDTLS_MD_SHA256),
             reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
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
