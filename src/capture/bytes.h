// The integer codings that columns are made of.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace framelens::capture {

inline void put_varint(std::string& bytes, uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes.push_back(static_cast<char>(value | 0x80));
  bytes.push_back(static_cast<char>(value));
}

// Differences wrap, so any two values have one.
inline uint64_t zigzag(uint64_t difference) { return difference << 1 ^ (0 - (difference >> 63)); }
inline uint64_t unzigzag(uint64_t value) { return value >> 1 ^ (0 - (value & 1)); }

// Reads past the end give zeros and set failed(), so a loop need check only once per row.
class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }
  bool failed() const { return failed_; }

  uint8_t byte() {
    if (rest_.empty()) [[unlikely]] {
      failed_ = true;
      return 0;
    }
    const auto value = static_cast<uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    return value;
  }

  uint64_t varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint8_t next = byte();
      value |= uint64_t{next & 0x7FU} << shift;
      if (next < 0x80) return value;
    }
    failed_ = true;
    return 0;
  }

  // Little-endian.
  uint64_t fixed(size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; ++i) value |= uint64_t{byte()} << 8 * i;
    return value;
  }

  std::string_view take(uint64_t size) {
    if (size > rest_.size()) {
      failed_ = true;
      size = 0;
    }
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

 private:
  std::string_view rest_;
  bool failed_ = false;
};

}  // namespace framelens::capture
