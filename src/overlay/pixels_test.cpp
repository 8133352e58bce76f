#include "overlay/pixels.h"

#include <gmock/gmock.h>

#include <bit>

namespace framelens::overlay {
namespace {

using enum wire::PixelLayout;
using wire::Transfer;

uint64_t stored(uint32_t color, wire::PixelFormat format) {
  const uint32_t pixel = 0xFF000000 | color;
  std::array<uint8_t, 8> bytes{};
  store_pixels({1, 1, {&pixel, 1}}, {format, 1, 1}, std::span(bytes).first(format.pixel_bytes()));
  return std::bit_cast<uint64_t>(bytes);
}

TEST(Pixels, EachLayoutHasItsChannelsInPlace) {
  EXPECT_EQ(stored(0xFF8000, {kBgra8}), 0xFFFF8000);
  EXPECT_EQ(stored(0xFF8000, {kRgba8}), 0xFF0080FF);
  EXPECT_EQ(stored(0xFF8000, {kA2Rgb10}), 3U << 30 | 1023U << 20 | 514U << 10);
  EXPECT_EQ(stored(0xFF8000, {kA2Bgr10}), 3U << 30 | 514U << 10 | 1023U);
  EXPECT_EQ(stored(0xFF8000, {kRgb565}), 31U << 11 | 32U << 5);
  EXPECT_EQ(stored(0xFF8000, {kBgr565}), 32U << 5 | 31U);
  EXPECT_EQ(stored(0xFF8000, {kRgba16}), 0xFFFF'0000'8080'FFFF);
  EXPECT_EQ(stored(0xFF8000, {kRgbaHalf}), 0x3C00'0000'3804'3C00);
}

// ITU-R BT.2408 puts 203 nits at 58% of PQ, which is 594 of 1023.
TEST(Pixels, WhiteInHdrIsPaperWhite) {
  EXPECT_EQ(stored(0xFF0000, {kA2Bgr10, Transfer::kPq}), 3U << 30 | 594U);
  EXPECT_EQ(stored(0xFF0000, {kRgbaHalf, Transfer::kLinear}), 0x3C00'0000'0000'4113);  // 2.5375
  EXPECT_EQ(stored(0xBC0000, {kRgba8, Transfer::kLinear}), 0xFF000080);
}

TEST(Pixels, ACutPictureKeepsItsTopLeftWhicheverWayItsRowsGo) {
  const std::array<uint32_t, 9> pixels{1, 2, 3, 4, 5, 6, 7, 8, 9};
  for (const uint16_t is_bottom_up : std::array<uint16_t, 2>{0, 1}) {
    std::array<uint8_t, 16> bytes{};
    store_pixels({3, 3, pixels}, {{.is_bottom_up = is_bottom_up}, 2, 2}, bytes);
    using Four = std::array<uint32_t, 4>;
    EXPECT_EQ(std::bit_cast<Four>(bytes),
              is_bottom_up != 0 ? (Four{4, 5, 1, 2}) : (Four{1, 2, 4, 5}));
  }
}

TEST(Pixels, AFormatFromDamagedMemoryIsNotKnown) {
  EXPECT_TRUE(is_known({kBgr565, Transfer::kPq}));
  EXPECT_FALSE(is_known(std::bit_cast<wire::PixelFormat>(uint32_t{8})));
  EXPECT_FALSE(is_known(std::bit_cast<wire::PixelFormat>(uint32_t{3 << 8})));
}

}  // namespace
}  // namespace framelens::overlay
