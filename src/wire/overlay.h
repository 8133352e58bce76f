// How a window of the game's gets its overlay. The game shares one piece of memory for each window,
// and says there how large the window is and how its pixels are stored. The recorder draws into it.
//
// Both are of one build. The recorder listens on a socket of its own for this (see channel.h).
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "wire/ring.h"

namespace framelens::wire {

// The socket's key, in hexadecimal.
inline constexpr const char* kOverlayVariable = "FRAMELENS_OVERLAY";

// A picture that the recorder has not vouched for this long is not shown: its numbers are old.
inline constexpr int64_t kOverlayLifeNs = 1'500'000'000;

// The first three are named by the order of their bytes, the packed ones from the highest bits
// down.
enum class PixelLayout : uint8_t {
  kBgra8,
  kRgba8,
  kRgba16,
  kRgbaHalf,
  kA2Rgb10,
  kA2Bgr10,
  kRgb565,
  kBgr565
};

enum class Transfer : uint8_t { kSrgb, kLinear, kPq };

struct alignas(4) PixelFormat {
  bool operator==(const PixelFormat&) const = default;
  constexpr size_t pixel_bytes() const {
    if (layout == PixelLayout::kRgba16 || layout == PixelLayout::kRgbaHalf) return 8;
    return layout == PixelLayout::kRgb565 || layout == PixelLayout::kBgr565 ? 2 : 4;
  }

  PixelLayout layout = PixelLayout::kBgra8;
  Transfer transfer = Transfer::kSrgb;
  uint16_t is_bottom_up = 0;
};

// Why a window cannot show the overlay.
enum class OverlayObstacle : uint32_t {
  kNone,
  kFormat,
  kNoCopies,
  kSpecialSwapchain,
  kOldGl,
  kMultisampledEs,
  kNotCurrent,
  kDriverFailed,
};

struct OverlayPicture {
  size_t bytes() const { return size_t{width} * height * format.pixel_bytes(); }

  PixelFormat format;
  uint16_t width = 0;  // 0 while it is hidden. Rows follow each other without gaps.
  uint16_t height = 0;
  uint8_t across = 0;  // 0 for the left edge, 1 for the middle, 2 for the right edge.
  uint8_t down = 0;
  uint16_t margin = 0;
};

// The first page. The rest is halved between the pixels of the two pictures.
struct OverlayWindow {
  // Written by the game.
  std::array<char, 32> x_display;  // Its DISPLAY, where the hotkeys are.
  std::atomic<uint32_t> width;
  std::atomic<uint32_t> height;
  std::atomic<PixelFormat> format;
  std::atomic<OverlayObstacle> obstacle;
  std::atomic<uint32_t> closed;
  std::atomic<int64_t> presented_ns;
  // Sums of what the overlay has cost. Only some frames are timed on the GPU.
  std::atomic<uint64_t> frames;
  std::atomic<uint64_t> cpu_ns;
  std::atomic<uint64_t> gpu_frames;
  std::atomic<uint64_t> gpu_ns;

  // Written by the recorder. It changes only the picture that `generation` does not name, so a copy
  // is whole if `generation` is the same after it.
  alignas(64) std::atomic<int64_t> vouched_ns;
  std::atomic<uint64_t> generation;
  std::array<OverlayPicture, 2> pictures;  // By the generation's lowest bit.
};
static_assert(sizeof(OverlayWindow) <= kPageBytes && std::atomic<PixelFormat>::is_always_lock_free);

// Only the pages that are written cost anything.
inline constexpr size_t kOverlayBytes = kPageBytes + (size_t{64} << 20);

constexpr size_t overlay_room(size_t shared_bytes) { return (shared_bytes - kPageBytes) / 16 * 8; }
constexpr size_t overlay_offset(size_t shared_bytes, uint64_t generation) {
  return kPageBytes + generation % 2 * overlay_room(shared_bytes);
}

}  // namespace framelens::wire
