// Statistics of the selected frames. Start-up, and frames that follow lost ones, stay out.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/query.h"

namespace framelens::analysis {

struct FrameStats {
  std::vector<size_t> indexes;  // Of the frames that count. Never empty.
  model::TimeRange time;        // From the first one's start to the last one's end.
  double fps;                   // Frames over time, which a mean of each frame's rate overstates.
  int64_t median_ns;
  int64_t p99_ns;  // By nearest rank.
  double low_fps;  // Frames over time, of the slowest 1%.
  size_t worst;    // The slowest frame's index.
};

// Frames over time, of the slowest 1%. It reorders the durations.
double low_fps_of(std::span<int64_t> durations_ns);

std::optional<FrameStats> frame_stats(const Query& query);

// A character for each frame, or for the slowest of each group when there are more than `width`.
// The lowest bar is zero and the highest is the slowest frame.
std::string sparkline(const Query& query, const FrameStats& stats, size_t width);

}  // namespace framelens::analysis
