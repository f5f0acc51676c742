// Decoding text that comes from files, users and drivers, and so may not be valid.
#pragma once

#include <string>
#include <string_view>

namespace polyglow {

/// Decodes UTF-8. Each invalid sequence becomes U+FFFD, the replacement character.
std::u32string code_points(std::string_view text);

/// Makes text from a file safe to quote in a message. It is cut to `most_bytes`, between two characters,
/// control characters become question marks, and invalid UTF-8 is replaced.
std::string printable(std::string_view text, std::size_t most_bytes = 40);

/// Converts UTF-16 to UTF-8 up to the first character that is invalid or incomplete, and appends it to
/// `text`. Returns how many of the bytes it has converted.
std::size_t append_utf16(std::string_view bytes, bool big_endian, std::string& text);

}  // namespace polyglow
