// Running totals of a recording, for the status line. Any thread may add to them.
#pragma once

#include <atomic>
#include <cstdint>

namespace framelens::record {

struct Progress {
  std::atomic<uint64_t> marked_frames = 0;
  std::atomic<uint64_t> presents = 0;
  std::atomic<uint64_t> zone_events = 0;
  std::atomic<uint64_t> calls = 0;
  std::atomic<uint64_t> call_totals = 0;
  std::atomic<uint64_t> gpu_spans = 0;
  std::atomic<uint64_t> samples = 0;
  std::atomic<uint64_t> lost = 0;
};

}  // namespace framelens::record
