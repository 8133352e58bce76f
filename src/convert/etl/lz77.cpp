#include "convert/etl/lz77.h"

#include <algorithm>

#include "capture/bytes.h"

namespace framelens::convert::etl {
namespace {

// A length goes on in half a byte, a byte, 16 bits and 32 bits, for as long as each is full. Two
// matches share the byte that holds their halves.
uint64_t match_length(uint64_t low_bits, capture::ByteReader& in, std::optional<uint8_t>& spare) {
  constexpr uint64_t kShortest = 3;
  if (low_bits < 7) return kShortest + low_bits;
  const uint8_t halves = spare ? *spare : in.byte();
  spare = spare ? std::nullopt : std::optional<uint8_t>(halves >> 4);
  if ((halves & 15) < 15) return kShortest + 7 + (halves & 15);
  if (const uint8_t more = in.byte(); more < 255) return kShortest + 7 + 15 + more;
  const uint64_t whole = in.fixed(2);
  return kShortest + (whole != 0 ? whole : in.fixed(4));
}

}  // namespace

std::optional<std::string> expand_lz77(std::string_view packed, size_t size) {
  capture::ByteReader in(packed);
  std::string out(size, '\0');
  std::optional<uint8_t> spare_half;
  uint64_t flags = 0;
  for (size_t at = 0, item = 0; at < size && !in.failed(); ++item, flags <<= 1) {
    if (item % 32 == 0) flags = in.fixed(4);
    if ((flags >> 31 & 1) == 0) {
      out[at++] = static_cast<char>(in.byte());
      continue;
    }
    const uint64_t match = in.fixed(2);
    const size_t distance = (match >> 3) + 1;
    if (distance > at) return std::nullopt;
    const size_t end = std::min(size, at + match_length(match & 7, in, spare_half));
    for (; at < end; ++at) out[at] = out[at - distance];
  }
  if (in.failed()) return std::nullopt;
  return out;
}

}  // namespace framelens::convert::etl
