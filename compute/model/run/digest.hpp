// Hashes that, unlike std::hash, are the same in every build. They are not cryptographic.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string_view>

namespace polyglow {

/// Returns the 64-bit FNV-1a hash.
constexpr std::uint64_t digest_of(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

/// Returns that hash as 16 hexadecimal digits.
inline std::string digest_text(std::string_view bytes) {
  return fmt::format("{:016x}", digest_of(bytes));
}

}  // namespace polyglow
