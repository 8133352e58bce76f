#include "overlay/pixels.h"

#include <array>
#include <cmath>
#include <cstring>

namespace framelens::overlay {
namespace {

using wire::PixelLayout;
using wire::Transfer;

// In HDR, white is the reference white of ITU-R BT.2408. An scRGB value of 1 is 80 nits.
constexpr double kWhiteNits = 203;
constexpr double kScRgbNits = 80;

// Red, green, blue and alpha, in a little-endian word.
struct Channels {
  std::array<int, 4> shifts;
  std::array<int, 4> bits;
};

// By PixelLayout.
constexpr std::array<Channels, 8> kChannels{{{{16, 8, 0, 24}, {8, 8, 8, 8}},
                                             {{0, 8, 16, 24}, {8, 8, 8, 8}},
                                             {{0, 16, 32, 48}, {16, 16, 16, 16}},
                                             {{0, 16, 32, 48}, {16, 16, 16, 16}},
                                             {{20, 10, 0, 30}, {10, 10, 10, 2}},
                                             {{0, 10, 20, 30}, {10, 10, 10, 2}},
                                             {{11, 5, 0, 0}, {5, 6, 5, 0}},
                                             {{0, 5, 11, 0}, {5, 6, 5, 0}}}};

double light_of(double srgb) {
  return srgb <= 0.04045 ? srgb / 12.92 : std::pow((srgb + 0.055) / 1.055, 2.4);
}

// SMPTE ST 2084.
double pq_of(double nits) {
  const double power = std::pow(nits / 10'000, 2610.0 / 16384);
  return std::pow((3424.0 / 4096 + 2413.0 / 128 * power) / (1 + 2392.0 / 128 * power), 2523.0 / 32);
}

// Of a number from 0 to 65504.
uint64_t half_of(double value) {
  const int exponent = std::max(std::ilogb(value), -14);
  return (static_cast<uint64_t>(exponent + 14) << 10) +
         std::llround(std::ldexp(value, 10 - exponent));
}

uint64_t code_for(double value, wire::PixelFormat format, size_t channel) {
  const Channels& channels = kChannels[static_cast<size_t>(format.layout)];
  const uint64_t code = format.layout == PixelLayout::kRgbaHalf
                            ? half_of(value)
                            : std::llround(value * ((1 << channels.bits[channel]) - 1));
  return code << channels.shifts[channel];
}

// A pixel is the sum of an entry of each table.
using ChannelTables = std::array<std::array<uint64_t, 256>, 3>;

ChannelTables tables_for(wire::PixelFormat format) {
  ChannelTables tables{};
  const double white = format.layout == PixelLayout::kRgbaHalf ? kWhiteNits / kScRgbNits : 1;
  for (size_t level = 0; level < 256; ++level) {
    double value = static_cast<double>(level) / 255;
    if (format.transfer == Transfer::kLinear) value = light_of(value) * white;
    if (format.transfer == Transfer::kPq) value = pq_of(light_of(value) * kWhiteNits);
    for (size_t channel = 0; channel < 3; ++channel)
      tables[channel][level] = code_for(value, format, channel);
    tables[0][level] |= code_for(1, format, 3);
  }
  return tables;
}

template <typename Word>
void convert_row(std::span<const uint32_t> row, const ChannelTables& tables, uint8_t* out) {
  for (const uint32_t pixel : row) {
    const auto word = static_cast<Word>(tables[0][pixel >> 16 & 0xFF] |
                                        tables[1][pixel >> 8 & 0xFF] | tables[2][pixel & 0xFF]);
    std::memcpy(std::exchange(out, out + sizeof(word)), &word, sizeof(word));
  }
}

}  // namespace

bool is_known(wire::PixelFormat format) {
  return static_cast<size_t>(format.layout) < kChannels.size() && format.transfer <= Transfer::kPq;
}

void store_pixels(const Image& image, const wire::OverlayPicture& picture, std::span<uint8_t> out) {
  const wire::PixelFormat format = picture.format;
  const bool is_ours = format.layout == PixelLayout::kBgra8 && format.transfer == Transfer::kSrgb;
  const ChannelTables tables = is_ours ? ChannelTables() : tables_for(format);
  const size_t row_bytes = picture.width * format.pixel_bytes();
  const auto convert = format.pixel_bytes() == 8   ? convert_row<uint64_t>
                       : format.pixel_bytes() == 4 ? convert_row<uint32_t>
                                                   : convert_row<uint16_t>;
  for (int y = 0; y < picture.height; ++y) {
    const auto row =
        image.row(format.is_bottom_up != 0 ? picture.height - 1 - y : y).first(picture.width);
    uint8_t* const target = out.subspan(y * row_bytes, row_bytes).data();
    if (is_ours) {
      std::memcpy(target, row.data(), row_bytes);
    } else {
      convert(row, tables, target);
    }
  }
}

}  // namespace framelens::overlay
