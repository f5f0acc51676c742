// Hashes that, unlike std::hash, are the same in every build. They are not cryptographic.
#pragma once

#include <fmt/format.h>

#include <bit>
#include <cstdint>
#include <string_view>

namespace polyglow {

/// Returns the 64-bit FNV-1a hash.
constexpr std::uint64_t digest_of(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

/// Mixes a number into the hash of a row. Rows' hashes start from their indices and are added up, so that
/// they can be found in any order, and on any rank.
constexpr std::uint64_t mix_digest(std::uint64_t hash, double value) {
  hash = (hash ^ std::bit_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 32U);
}

/// Returns the FNV-1a hash as 16 hexadecimal digits.
inline std::string digest_text(std::string_view bytes) {
  return fmt::format("{:016x}", digest_of(bytes));
}

}  // namespace polyglow
