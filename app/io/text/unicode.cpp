#include "app/io/text/unicode.hpp"

#include <utf8.h>

#include <iterator>

namespace polyglow {

std::u32string code_points(std::string_view text) {
  return utf8::utf8to32(utf8::replace_invalid(text));
}

std::string printable(std::string_view text, std::size_t most_bytes) {
  // A character has at most four bytes, so one that is cut here lies beyond the limit anyway.
  constexpr std::size_t longest_character = 4;
  std::string shown;
  for (const char32_t point : code_points(text.substr(0, most_bytes + longest_character))) {
    const std::size_t before = shown.size();
    const bool is_control = point < U' ' || (point >= 0x7f && point < 0xa0);
    utf8::append(is_control ? U'?' : point, std::back_inserter(shown));
    if (shown.size() > most_bytes) return shown.substr(0, before);
  }
  return shown;
}

std::size_t append_utf16(std::string_view bytes, bool big_endian, std::string& text) {
  std::u16string units(bytes.size() / 2, u'\0');
  for (std::size_t i = 0; i < units.size(); ++i) {
    const auto first = static_cast<unsigned char>(bytes[2 * i]);
    const auto second = static_cast<unsigned char>(bytes[2 * i + 1]);
    units[i] = static_cast<char16_t>(big_endian ? 256 * first + second : 256 * second + first);
  }
  const std::size_t start = text.size();
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
    return 2 * units.size();
  } catch (const utf8::invalid_utf16&) {
    return 2 * utf8::utf8to16(std::string_view(text).substr(start)).size();
  }
}

}  // namespace polyglow
