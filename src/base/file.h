// Owners of file descriptors and mappings, and whole-file reads and writes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/result.h"

namespace framelens {

// The system's words for an errno value.
std::string errno_text(int number);

class UniqueFd {
 public:
  UniqueFd() = default;
  explicit UniqueFd(int fd) : fd_(fd) {}
  UniqueFd(UniqueFd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  UniqueFd& operator=(UniqueFd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~UniqueFd() { reset(); }

  explicit operator bool() const { return fd_ >= 0; }
  int get() const { return fd_; }
  void reset();

 private:
  int fd_ = -1;
};

// A mapping of the first bytes of a file. It outlives the descriptor it was made from.
class Mapping {
 public:
  enum class Access { kRead, kSharedWrite };

  // On failure errno still holds the cause.
  static Result<Mapping> map(int fd, size_t size, Access access);

  Mapping() = default;
  Mapping(Mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Mapping();

  uint8_t* data() const { return bytes_.data(); }
  size_t size() const { return bytes_.size(); }
  std::span<const uint8_t> bytes() const { return bytes_; }

 private:
  std::span<uint8_t> bytes_;
};

inline constexpr uint64_t kMostFileBytes = uint64_t{256} << 20;

// Both read to the end, so they work on pipes and on /proc, whose files report no size. What holds
// more than `most_bytes` is refused, and a regular file before any of it is read.
Result<std::string> read_all(int fd, uint64_t most_bytes = kMostFileBytes);
Result<std::string> read_file(const std::string& path, uint64_t most_bytes = kMostFileBytes);

// If `fd` is non-blocking, it fails when nothing can be written for `patience_ms`, unless that is
// -1.
Status write_all(int fd, std::string_view bytes, int patience_ms = -1);

}  // namespace framelens
