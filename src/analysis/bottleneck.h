// Says what limits the frame rate: the CPU, the GPU, or neither.
#pragma once

#include <string>

#include "analysis/frame_stats.h"

namespace framelens::analysis {

// A sentence with the verdict first, and then the evidence.
std::string describe_bottleneck(const Query& query, const FrameStats& stats);

}  // namespace framelens::analysis
