#include "record/hooks/call_ledger.h"

#include "capture/rows.h"

namespace framelens::record {
namespace {

uint64_t whole_ns(int64_t fine) {
  return (std::max<int64_t>(fine, 0) + (1 << (kFineBits - 1))) >> kFineBits;
}

}  // namespace

void CallLedger::note_unfinished(uint32_t function) {
  if (function >= totals_.size()) totals_.resize(function + 1);
  ++touch(function).unfinished;
}

void CallLedger::set_paused(bool paused) {
  paused_ = paused;
  if (paused == has_pause_span_ || depth_ == 0) return;
  has_pause_span_ = paused;
  add_span_event(paused ? capture::kPauseSite : capture::kSpanEnd);
}

void CallLedger::write_spans() {
  if (span_events_ == 0) return;
  batch_.call_spans().add(track_, {sites_.data(), span_events_}, {deltas_.data(), span_events_});
  track_ = {track_.id, depth_, last_span_ns_};
  span_events_ = 0;
  batch_.flush_if_large();
}

size_t CallLedger::write_period(int64_t start_ns, int64_t end_ns) {
  std::ranges::sort(listed_);
  const size_t rows = listed_.size();
  for (const uint32_t function : listed_) {
    Total& total = totals_[function];
    const int64_t clock_ns = total.open > 0 ? clock_ns_ : 0;
    const int64_t cost = total.open > 0 ? cost_ : 0;
    if (function != 0) {
      batch_.add(capture::CallTotalRow{
          start_ns, end_ns, track_.id, function, total.calls,
          static_cast<uint64_t>(total.total_ns + clock_ns), whole_ns(total.total_cost + cost),
          static_cast<uint64_t>(total.self_ns), whole_ns(total.self_cost), total.finished,
          whole_ns(total.sum), total.finished > 0 ? whole_ns(total.min) : 0, whole_ns(total.max),
          total.unfinished});
    }
    total = {.open = total.open,
             .is_listed = total.open > 0,
             .total_ns = -clock_ns,
             .total_cost = -cost};
  }
  std::erase_if(listed_, [this](uint32_t function) { return !totals_[function].is_listed; });
  batch_.flush_if_large();
  return rows;
}

}  // namespace framelens::record
