#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace framelens::model {

// From `start_ns` up to, but without, `end_ns`. By default all of time.
struct TimeRange {
  int64_t duration_ns() const { return end_ns - start_ns; }
  bool contains(int64_t time_ns) const { return time_ns >= start_ns && time_ns < end_ns; }
  // Has no duration when the two do not overlap.
  TimeRange clipped_to(TimeRange other) const {
    const int64_t start = std::max(start_ns, other.start_ns);
    return {start, std::max(start, std::min(end_ns, other.end_ns))};
  }

  int64_t start_ns = 0;
  int64_t end_ns = INT64_MAX;
};

// The time that at least one of the ranges covers.
inline int64_t covered_ns(std::vector<TimeRange> ranges) {
  std::sort(ranges.begin(), ranges.end(),
            [](const TimeRange& a, const TimeRange& b) { return a.start_ns < b.start_ns; });
  int64_t total = 0;
  TimeRange rest;
  for (const TimeRange& range : ranges) {
    total += range.clipped_to(rest).duration_ns();
    rest.start_ns = std::max(rest.start_ns, range.end_ns);
  }
  return total;
}

}  // namespace framelens::model
