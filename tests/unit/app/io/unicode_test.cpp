#include "app/io/text/unicode.hpp"

#include <gtest/gtest.h>

namespace polyglow {
namespace {

TEST(Unicode, ReplacesInvalidUtf8) {
  EXPECT_TRUE(code_points("µ\xff!\xe2\x82") == U"\u00b5\ufffd!\ufffd");
}

TEST(Unicode, QuotesWholeCharactersAndNoControls) {
  EXPECT_EQ(printable("a\x1b\x7f\xc2\x9bµ"), "a???µ");
  EXPECT_EQ(printable("ab☉", 4), "ab");
  EXPECT_EQ(printable("ab☉c", 5), "ab☉");
}

TEST(Unicode, ConvertsUtf16UpToAnIncompleteOrInvalidCharacter) {
  const std::string bytes("\0a\xd8\x35\xdc\x3a\xdc\x3a", 8);
  for (const std::size_t size : {2U, 3U, 4U, 5U, 6U, 8U}) {
    std::string text = "µ";
    EXPECT_EQ(append_utf16(bytes.substr(0, size), true, text), size < 6 ? 2 : 6);
    EXPECT_EQ(text, size < 6 ? "µa" : "µa\U0001d43a");
  }
}

}  // namespace
}  // namespace polyglow
