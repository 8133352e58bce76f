// The layout of a ring: shared memory with one writer, a game thread, and one reader, the recorder.
//
// Positions count words since the ring was made and never wrap. The memory is cut into blocks, and
// the writer picks which block holds each stretch of positions, always reusing the one freed last.
// So a ring can be large enough for a burst, while a thread only ever touches as many pages as
// its largest backlog needed. No record crosses the end of a block.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "wire/records.h"

namespace framelens::wire {

inline constexpr size_t kPageBytes = 4096;
inline constexpr uint32_t kMaxBlocks = 1024;

struct RingHeader {
  // Written by the game.
  alignas(128) std::atomic<uint64_t> head;
  // Written by the recorder.
  alignas(128) std::atomic<uint64_t> tail;
  // The block for position p is order[p / block_words % blocks]. Written by the game.
  alignas(128) std::array<std::atomic<uint16_t>, kMaxBlocks> order;
};
static_assert(sizeof(RingHeader) <= kPageBytes && offsetof(RingHeader, order) == 256);

// How a ring's memory is divided: a page of header, then the blocks. Both sides work it out from
// the size of the memory, which is sealed, so the recorder need not trust a header for it.
struct RingShape {
  static constexpr size_t kMinBlockBytes = 2048;  // Holds the longest record.
  static constexpr size_t kMinBlocks = 8;
  static constexpr size_t kMinBytes = kPageBytes + kMinBlocks * kMinBlockBytes;

  static constexpr std::optional<RingShape> of(size_t total_bytes) {
    if (total_bytes < kMinBytes || total_bytes > size_t{1} << 31) return std::nullopt;
    const size_t data_bytes = total_bytes - kPageBytes;
    const size_t block_bytes = std::max(kMinBlockBytes, std::bit_floor(data_bytes / 512));
    return RingShape{.block_words = static_cast<uint32_t>(block_bytes / 8),
                     .blocks = static_cast<uint32_t>(data_bytes / block_bytes)};
  }

  uint64_t capacity_words() const { return uint64_t{block_words} * blocks; }

  uint32_t block_words;
  uint32_t blocks;
};

inline uint64_t* ring_words(RingHeader* header) {
  return reinterpret_cast<uint64_t*>(header) + kPageBytes / 8;
}

}  // namespace framelens::wire
