#include "sim/base/text.hpp"
#include "sim/io/delimited.hpp"
#include "tests/support/files.hpp"

namespace motes::test {
namespace {

TEST(Printable, EscapesWhatATerminalWouldActOn) {
  EXPECT_EQ(printable("a\x1B[2J\r\x7F\nb"), "a\\x1b[2J\\x0d\\x7f\nb");
  EXPECT_EQ(printable("\xC2\x9B"), "\\u009b");
  EXPECT_EQ(printable(std::string{'\xE2', '\x80', '\xAE'}), "\\u202e");
  EXPECT_EQ(printable("\x9B \xC0\xAF \xED\xA0\x80 \xE2\x82"), "\\x9b \\xc0\\xaf \\xed\\xa0\\x80 \\xe2\\x82");
  EXPECT_EQ(printable("\u03c3 \u20ac \U0001F30D"), "\u03c3 \u20ac \U0001F30D");
}

TEST(Quote, EscapesNewlinesAndShortensBetweenCharacters) {
  EXPECT_EQ(quote("a\nb\xFF"), "'a\\x0ab\\xff'");
  const std::string start = std::string(159, 'a') + "\u20ac";
  EXPECT_EQ(quote(start + "rest"), "'" + start + "...'");
}

TEST(Utf16, IsConvertedInBothByteOrdersAndSurvivesHalfASurrogatePair) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const Bytes bytes =
        Bytes(order).add<std::uint16_t>({0xFEFF, 'a', 0x3C3, 0xD83C, 0xDF0D, 0xD83C, ',', 0xDF0D});
    EXPECT_EQ(to_utf8(bytes.text), "a\u03c3\U0001F30D\uFFFD,\uFFFD");
  }
}

}  // namespace
}  // namespace motes::test
