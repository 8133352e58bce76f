// The latest frames of each series, as they come from the rings. They reach the overlay this way
// long before they reach the capture.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <tuple>
#include <vector>

#include "capture/vocabulary.h"
#include "model/frames.h"
#include "overlay/readout.h"

namespace framelens::overlay {

// A process, where its frames come from, and a window.
using Series = std::tuple<uint32_t, capture::FrameOrigin, uint32_t>;

// Any thread may call anything.
class FrameHistory {
 public:
  struct Frames {
    Series series;
    std::vector<model::Frame> all;  // The first only stands before the others, as start-up does.
  };

  void add(const Series& series, int64_t end_ns, int64_t duration_ns);

  // Of the series that best stands for the process of late.
  std::optional<Pace> pace(uint32_t pid);

  void follow(uint32_t pid) { followed_ = pid; }
  // The followed process's frames that end after `from_ns`, and up to `earlier` before them.
  std::optional<Frames> since(int64_t from_ns, size_t earlier);

 private:
  struct Kept {
    std::deque<model::TimeRange> frames;
    bool is_chosen = false;
  };
  using Entry = std::pair<const Series, Kept>;

  const Entry* choose(uint32_t pid);

  std::mutex mutex_;
  std::map<Series, Kept> all_;
  std::atomic<uint32_t> followed_ = 0;
};

}  // namespace framelens::overlay
