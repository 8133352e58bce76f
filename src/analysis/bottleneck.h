// Says what limits the frame rate: the CPU, the GPU, or neither.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/frame_stats.h"

namespace framelens::analysis {

struct Bottleneck {
  // The verdict, and then the evidence.
  std::string sentence() const;

  std::string brief;  // "GPU-bound"
  std::string verdict;
  std::vector<std::string> evidence;        // "GPU busy 97% (unreliable)"
  std::vector<std::string> brief_evidence;  // "GPU 97%"
};

// The share of the time in which each thread ran or was ready to, by its id.
using ThreadLoads = std::map<uint32_t, double>;

// `loads` stand in for context switches, if the capture has none.
Bottleneck find_bottleneck(const Query& query, const FrameStats& stats,
                           const ThreadLoads& loads = {});

}  // namespace framelens::analysis
