// What is known of one frame's markers, from when they are placed until they have been read.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace framelens::markers {

using Name = std::array<char, 128>;  // Ends with a zero byte.

struct Marker {
  uint32_t query = 0;    // Among its frame's. In a multiview pass it takes one for each view.
  uint32_t views = 0;    // 0 outside a pass.
  uint32_t samples = 0;  // In a pixel, if the draws before it were counted. Otherwise 0.
  bool placed = false;   // The device can tell when the GPU passes it.

  std::optional<uint64_t> ticks;
  std::optional<uint64_t> samples_passed;
  // Polling shows that the GPU passed it between these two.
  int64_t earliest_ns = 0;
  std::optional<int64_t> seen_ns;

  Name name{};
};

// One moment on the GPU's clock and the CPU's.
struct ClockReading {
  uint64_t ticks;
  int64_t ns;
};

struct Frame {
  // The start, the milestones and, once the frame has ended, a closing marker.
  std::span<Marker> markers() const { return {storage, milestones + (ended ? 2U : 1U)}; }

  Marker* storage = nullptr;
  uint32_t slot = 0;  // Which of the device's sets of queries it uses.
  uint64_t index = 0;
  int64_t issued_ns = 0;
  std::optional<ClockReading> clock;
  uint32_t milestones = 0;
  uint32_t next_query = 0;
  bool ended = false;
  bool settled = false;  // Published or given up. It only keeps its slot from being used too soon.
};

}  // namespace framelens::markers
