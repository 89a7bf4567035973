#include "sys/hash.hpp"

#include <openssl/sha.h>

#include <array>

namespace handoff::sys {

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const unsigned char byte : digest) hex += {digits[byte >> 4U], digits[byte & 0xFU]};
  return hex;
}

}  // namespace handoff::sys
