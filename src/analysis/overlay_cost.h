// What the overlay cost, which is kept apart from the game's own work.
#pragma once

#include <optional>
#include <string>

#include "model/capture.h"

namespace framelens::analysis {

struct OverlayTotal : model::OverlayCost {
  void add(const model::OverlayCost& cost);

  // Each is for a frame that showed the overlay.
  std::optional<int64_t> game_per_frame_ns() const;
  std::optional<int64_t> gpu_per_frame_ns() const;
  // "CPU 21 us, GPU 14 us a frame; recorder 0.9% of a core"
  std::string describe() const;
};

// Over the rows that reach into `time`. Nothing if there are none.
std::optional<OverlayTotal> overlay_total(const model::Capture& capture, model::TimeRange time);

}  // namespace framelens::analysis
