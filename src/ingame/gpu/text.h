#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <span>
#include <string_view>

namespace framelens::gpu {

// Text that is built without allocating, and cut if it grows too long.
template <size_t kRoom>
class Text {
 public:
  Text& operator<<(std::string_view text) {
    const size_t size = std::min(text.size(), kRoom - size_);
    std::copy_n(text.data(), size, text_.data() + size_);
    size_ += size;
    return *this;
  }
  Text& operator<<(uint64_t number) {
    std::array<char, 20> digits{};
    const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
    return *this << std::string_view(digits.data(), end);
  }
  Text& add_hex(uint64_t number, int digits) {
    for (int shift = 4 * (digits - 1); shift >= 0; shift -= 4) {
      *this << std::string_view(&"0123456789abcdef"[number >> shift & 15], 1);
    }
    return *this;
  }

  void cut_to(size_t size) { size_ = std::min(size, size_); }
  size_t size() const { return size_; }
  std::string_view view() const { return {text_.data(), size_}; }
  std::span<char> from(size_t offset) { return {text_.data() + offset, size_ - offset}; }

 private:
  std::array<char, kRoom> text_;
  size_t size_ = 0;
};

using Name = Text<256>;

}  // namespace framelens::gpu
