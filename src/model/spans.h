// Nested spans on a track, in columns: 16 bytes a span.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "model/time_range.h"

namespace framelens::model {

struct Site {
  std::string_view name;
  std::string_view function;
  std::string_view file;
  uint32_t line = 0;
  // As the recorder summed them, over the whole capture.
  uint64_t stored_count = 0;
  uint64_t stored_self_ns = 0;
};

struct Span {
  TimeRange time;
  uint32_t site;
  bool finished;  // Otherwise it was still open at time.end_ns, when its track was last seen.
};

// The spans of one depth, in order of time. They do not overlap.
class Lane {
 public:
  size_t size() const { return starts_.size(); }

  Span operator[](size_t index) const {
    const int64_t start = starts_[index];
    if (durations_[index] != kRare)
      return {{start, start + durations_[index]}, sites_[index], true};
    const Rare& rare = rare_.at(index);
    return {{start, rare.end_ns}, sites_[index], rare.finished};
  }

  // The first span that lasts beyond `time_ns`, or starts no earlier.
  size_t first_from(int64_t time_ns) const {
    const size_t index =
        std::lower_bound(starts_.begin(), starts_.end(), time_ns) - starts_.begin();
    return index > 0 && (*this)[index - 1].time.end_ns > time_ns ? index - 1 : index;
  }

  void open(uint32_t site, int64_t start_ns) {
    starts_.push_back(start_ns);
    sites_.push_back(site);
    durations_.push_back(0);
  }
  void close(int64_t end_ns, bool finished) {
    const int64_t duration_ns = end_ns - starts_.back();
    const bool common = finished && duration_ns < kRare;
    durations_.back() = common ? static_cast<uint32_t>(duration_ns) : kRare;
    if (!common) rare_[size() - 1] = {end_ns, finished};
  }

 private:
  // Spans that are unfinished, or last over four seconds.
  struct Rare {
    int64_t end_ns;
    bool finished;
  };
  static constexpr uint32_t kRare = UINT32_MAX;

  std::vector<int64_t> starts_;
  std::vector<uint32_t> durations_;
  std::vector<uint32_t> sites_;
  std::map<size_t, Rare> rare_;
};

struct Track {
  uint32_t thread = 0;
  std::vector<Lane> lanes;  // By depth. Each span lies within one of the lane before.
};

// Calls `visit(span, parent)` for the spans that reach into `range`, in order of their starts.
// `parent` is null at depth 0.
template <typename Visit>
void for_each_span(const Track& track, TimeRange range, const Visit& visit) {
  std::vector<size_t> next;
  next.reserve(track.lanes.size());
  for (const Lane& lane : track.lanes) next.push_back(lane.first_from(range.start_ns));
  std::vector<Span> open;
  for (;;) {
    const size_t depth = open.size();
    if (depth < next.size() && next[depth] < track.lanes[depth].size()) {
      const Span span = track.lanes[depth][next[depth]];
      if (span.time.start_ns < range.end_ns &&
          (open.empty() || span.time.end_ns <= open.back().time.end_ns)) {
        visit(span, open.empty() ? nullptr : &open.back());
        ++next[depth];
        open.push_back(span);
        continue;
      }
    }
    if (open.empty()) return;
    open.pop_back();
  }
}

}  // namespace framelens::model
