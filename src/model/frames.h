// Frames, made from the moments at which they end.
#pragma once

#include <optional>
#include <vector>

#include "model/capture.h"

namespace framelens::model {

struct Frame {
  // Frame 0 is start-up: it begins with the capture.
  TimeRange time;
  uint32_t thread;    // The one that ended it.
  bool follows_loss;  // Then `time` covers lost frames too.
  // How long the GPU was busy with what the process submitted during the frame. Nothing when the
  // process's GPU work was not recorded, or part of this frame's is missing. Queues that can
  // never be timed are left out.
  std::optional<int64_t> gpu_ns;
  Trust gpu_trust = Trust::kTested;
};

std::vector<Frame> frames_of(const Capture& capture, const FrameSeries& series);

// Finds the gaps in each series, and puts first the one that best stands for the game.
void arrange_frame_series(std::vector<FrameSeries>& all, const Gpu& gpu);

}  // namespace framelens::model
