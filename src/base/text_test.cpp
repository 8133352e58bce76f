#include "base/text.h"

#include <gtest/gtest.h>

namespace framelens {
namespace {

TEST(Text, QuantitiesKeepThreeDigitsAcrossUnits) {
  EXPECT_EQ(format_duration(999), "999 ns");
  EXPECT_EQ(format_duration(999'600), "1.00 ms");
  EXPECT_EQ(format_duration(16'666'667), "16.7 ms");
  EXPECT_EQ(format_duration(3'600'000'000'000), "3600 s");
  EXPECT_EQ(format_bytes(1'500'000), "1.50 MB");
  EXPECT_EQ(format_count(-123'456), "-123,456");
  EXPECT_EQ(count_of(1, "pass", "passes"), "1 pass");
  EXPECT_EQ(count_of(1000, "frame"), "1,000 frames");
}

TEST(Text, ParseNumberTakesNothingButANumber) {
  EXPECT_EQ(parse_number<int>("42"), 42);
  EXPECT_EQ(parse_number<int>("42x"), std::nullopt);
  EXPECT_EQ(parse_number<int>(""), std::nullopt);
  EXPECT_EQ(parse_number<uint8_t>("256"), std::nullopt);
}

TEST(Text, PrintableDisarmsTerminalControls) {
  EXPECT_EQ(printable("a\x1b[2Jb\n"), "a\\x1b[2Jb\\x0a");
  EXPECT_EQ(printable("\xc2\x9b"), "\\x9b");
  EXPECT_EQ(printable("é\xff"), "é\\xff");
}

TEST(Text, ValidUtf8RejectsOverlongFormsAndSurrogates) {
  EXPECT_EQ(valid_utf8("描画🎮"), "描画🎮");
  EXPECT_EQ(valid_utf8("\xc0\xaf"), "\uFFFD\uFFFD");
  EXPECT_EQ(valid_utf8("\xed\xa0\x80"), "\uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(valid_utf8("a\xe6"), "a\uFFFD");
}

TEST(Text, ShortenCountsCellsAndKeepsCharactersWhole) {
  EXPECT_EQ(shorten("abcdef", 6), "abcdef");
  EXPECT_EQ(shorten("abcdefg", 6), "abcde…");
  EXPECT_EQ(shorten("描画描画", 6), "描画…");
}

TEST(Text, ShellWordsQuoteWhatAShellWouldActOn) {
  const std::vector<std::string> words{"game", "--size=1", "a b", "", "it's", "$(x)"};
  EXPECT_EQ(shell_words(words), R"(game --size=1 'a b' '' 'it'\''s' '$(x)')");
}

}  // namespace
}  // namespace framelens
