// Bounds-checked reads of the little-endian numbers and strings that ELF and DWARF are made of.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace framelens::binary {

using Bytes = std::span<const uint8_t>;

// Empty unless all of the range lies within `bytes`.
inline Bytes slice(Bytes bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) return {};
  return bytes.subspan(offset, size);
}

// A read past the end gives zero and leaves the reader at its end for good, so a parser need
// check ok() only where it acts on what it has read.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes, uint64_t offset = 0)
      : begin_(bytes.data()), next_(begin_), end_(begin_ + bytes.size()) {
    skip(offset);
  }

  bool ok() const { return ok_; }
  bool at_end() const { return next_ == end_; }
  uint64_t offset() const { return next_ - begin_; }
  uint64_t remaining() const { return end_ - next_; }

  void fail() {
    ok_ = false;
    next_ = end_;
  }

  bool skip(uint64_t size) {
    if (size > remaining()) [[unlikely]] {
      fail();
      return false;
    }
    next_ += size;
    return true;
  }

  Bytes bytes(uint64_t size) { return skip(size) ? Bytes(next_ - size, size) : Bytes(); }

  template <typename T>
  T read() {
    T value{};
    if (skip(sizeof(T))) std::memcpy(&value, next_ - sizeof(T), sizeof(T));
    return value;
  }

  uint8_t u8() { return read<uint8_t>(); }
  uint16_t u16() { return read<uint16_t>(); }
  uint32_t u32() { return read<uint32_t>(); }
  uint64_t u64() { return read<uint64_t>(); }

  // An unsigned number of 0 to 8 bytes.
  uint64_t number(unsigned size) {
    if (size == 4) return u32();
    if (size == 8) return u64();
    uint64_t value = 0;
    for (unsigned i = 0; i < size; ++i) value |= uint64_t{u8()} << (8 * i);
    return value;
  }

  uint64_t uleb() {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const uint8_t byte = u8();
      value |= uint64_t{byte & 0x7fU} << (shift & 63);
      if (byte < 0x80) return value;
    }
  }

  // In two's complement, so that sums with corrupt values wrap rather than overflow.
  uint64_t sleb() {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const uint8_t byte = u8();
      value |= uint64_t{byte & 0x7fU} << (shift & 63);
      if (byte >= 0x80) continue;
      return (byte & 0x40) && shift < 57 ? value | ~uint64_t{0} << (shift + 7) : value;
    }
  }

  // Text up to a NUL. The file may change, so do not count on the NUL staying there.
  std::string_view string() {
    const char* start = reinterpret_cast<const char*>(next_);
    const size_t length = at_end() ? 0 : strnlen(start, remaining());
    return skip(length + 1) ? std::string_view(start, length) : std::string_view();
  }

  // The length that starts a DWARF record, which also tells how wide its offsets are.
  struct InitialLength {
    uint64_t length;
    uint8_t offset_size;
  };
  InitialLength initial_length() {
    const uint32_t length = u32();
    return length == 0xffffffff ? InitialLength{u64(), 8} : InitialLength{length, 4};
  }

 private:
  const uint8_t* begin_;
  const uint8_t* next_;
  const uint8_t* end_;
  bool ok_ = true;
};

inline std::string_view string_at(Bytes table, uint64_t offset) {
  return ByteReader(table, offset).string();
}

}  // namespace framelens::binary
