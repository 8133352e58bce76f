// Sums one thread's calls by function, and writes them as spans if they are wanted.
#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "capture/batch.h"
#include "capture/call_vocabulary.h"

namespace framelens::record {

// Times that have the hooks' cost taken off are in these parts of a nanosecond.
inline constexpr int kFineBits = 8;

// As wire::hooks::Cost, in fine time.
struct HookCost {
  int64_t inside = 0;
  int64_t outside = 0;
  int64_t counting = 0;
};

// Function 0 stands for all that is not recorded. The hot members are inline for the event loop.
class CallLedger {
 public:
  CallLedger(capture::Batch& batch, uint32_t track, HookCost cost, bool keeps_spans,
             int64_t time_ns)
      : batch_(batch),
        hook_(cost),
        keeps_spans_(keeps_spans),
        last_ns_(time_ns),
        track_{.id = track, .last_ns = time_ns},
        last_span_ns_(time_ns) {}

  int64_t last_ns() const { return last_ns_; }
  // Runs while the thread does, less the hooks' cost.
  int64_t fine_clock() const { return (clock_ns_ << kFineBits) - cost_; }

  // The time since the last event was spent in `innermost`.
  void advance(int64_t time_ns, uint32_t innermost) {
    const int64_t delta = std::max<int64_t>(time_ns - last_ns_, 0);
    last_ns_ += delta;
    if (paused_) [[unlikely]] {
      paused_ns_ += delta;
      return;
    }
    clock_ns_ += delta;
    totals_[innermost].self_ns += delta;
  }

  // Returns the fine clock at the call's start.
  int64_t begin(uint32_t function, uint32_t caller, capture::CallStart how) {
    if (function >= totals_.size()) [[unlikely]] {
      totals_.resize(function + function / 2 + 1);
    }
    if (how != capture::CallStart::kResumed) {
      charge(caller, how == capture::CallStart::kCall ? hook_.outside : hook_.counting);
      ++totals_[function].calls;
    } else {
      totals_[function].began_earlier = true;
    }
    const int64_t start = fine_clock();
    Total& total = touch(function);
    if (total.open++ == 0) {
      total.total_ns -= clock_ns_;
      total.total_cost -= cost_;
    }
    if (how == capture::CallStart::kCall) charge(function, hook_.inside);
    if (keeps_spans_ && function != 0) add_span_event(capture::call_site(function, how));
    return start;
  }

  // The call stops running on this thread, for now or for good.
  void leave(uint32_t function) {
    Total& total = totals_[function];
    if (--total.open == 0) {
      total.total_ns += clock_ns_;
      total.total_cost += cost_;
    }
    if (keeps_spans_ && function != 0) add_span_event(capture::kSpanEnd);
  }

  void end(uint32_t function, int64_t start) {
    Total& total = totals_[function];
    const int64_t duration = fine_clock() - start;
    ++total.finished;
    total.sum += duration;
    total.min = std::min(total.min, duration);
    total.max = std::max(total.max, duration);
    leave(function);
  }

  void note_unfinished(uint32_t function);
  bool paused() const { return paused_; }
  void set_paused(bool paused);
  int64_t paused_ns() const { return paused_ns_; }

  void write_spans();
  // Writes and clears the sums. Returns how many rows that took.
  size_t write_period(int64_t start_ns, int64_t end_ns);

 private:
  struct Total {
    uint32_t open = 0;  // More than 1 in a recursion, whose time counts once.
    bool is_listed = false;
    bool began_earlier = false;  // A call's time may be partly in another period or thread.
    uint64_t calls = 0;
    // While it is open, these two lack the clock's reading at the end.
    int64_t total_ns = 0;
    int64_t total_cost = 0;
    int64_t self_ns = 0;
    int64_t self_cost = 0;
    uint64_t finished = 0;
    int64_t sum = 0;
    int64_t min = INT64_MAX;
    int64_t max = 0;
    uint64_t unfinished = 0;
  };

  static Total with_plausible_costs(Total total);
  void charge(uint32_t function, int64_t cost) {
    cost_ += cost;
    totals_[function].self_cost += cost;
  }
  Total& touch(uint32_t function) {
    Total& total = totals_[function];
    if (!total.is_listed) [[unlikely]] {
      total.is_listed = true;
      listed_.push_back(function);
    }
    return total;
  }
  void add_span_event(uint32_t site) {
    sites_[span_events_] = site;
    deltas_[span_events_] = last_ns_ - std::exchange(last_span_ns_, last_ns_);
    depth_ += site != capture::kSpanEnd ? 1 : -1;
    if (++span_events_ == sites_.size()) [[unlikely]] {
      write_spans();
    }
  }

  capture::Batch& batch_;
  HookCost hook_;
  bool keeps_spans_;
  bool paused_ = false;
  bool has_pause_span_ = false;
  int64_t last_ns_;
  int64_t clock_ns_ = 0;
  int64_t cost_ = 0;
  int64_t paused_ns_ = 0;
  std::vector<Total> totals_{1};
  std::vector<uint32_t> listed_;  // The functions that ran in this period, or are still open.

  capture::SpanTrack track_;  // Before the events below.
  int64_t last_span_ns_;
  uint32_t depth_ = 0;
  size_t span_events_ = 0;
  std::array<uint64_t, 512> sites_;
  std::array<uint64_t, 512> deltas_;
};

}  // namespace framelens::record
