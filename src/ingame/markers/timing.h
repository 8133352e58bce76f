// Works a frame's times out from its timestamps, or from when polling saw its markers.
#pragma once

#include <framelens/milestones.h>

#include "ingame/markers/frame.h"

namespace framelens::markers {

struct TickFormat {
  uint64_t mask;
  double ns_per_tick;
};

// Both set the times and doubts of `milestones`, which has an item for each of the frame's, and
// return the frame's latency. What cannot be known is FRAMELENS_UNKNOWN.

// The GPU had finished the frame by `finished_ns`.
int64_t time_by_ticks(const Frame& frame, TickFormat format, int64_t finished_ns,
                      std::span<FramelensMilestone> milestones);
int64_t time_by_polling(const Frame& frame, std::span<FramelensMilestone> milestones);

}  // namespace framelens::markers
