#include "record/hooks/call_ledger.h"

#include "capture/rows.h"

namespace framelens::record {
namespace {

uint64_t whole_ns(int64_t fine) {
  return (std::max<int64_t>(fine, 0) + (1 << (kFineBits - 1))) >> kFineBits;
}

}  // namespace

// The hooks' cost is an estimate. Where it proves too high, less is taken off, so that it never
// erases time that was really spent: in another period, or in the longest call of this one.
CallLedger::Total CallLedger::with_plausible_costs(Total total) {
  const int64_t excess = std::max<int64_t>(total.max - total.sum, 0);
  total.sum += excess;
  const int64_t raw = total.total_ns << kFineBits;
  // In a recursion the longest call may be within one that seems shorter.
  const int64_t least = total.began_earlier ? 0 : std::min(total.max, raw);
  total.total_cost = std::max<int64_t>(std::min(total.total_cost - excess, raw - least), 0);
  total.self_cost = std::min({total.self_cost, total.total_cost, total.self_ns << kFineBits});
  return total;
}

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
      total.total_ns += clock_ns;
      total.total_cost += cost;
      total = with_plausible_costs(total);
      batch_.add(capture::CallTotalRow{
          start_ns, end_ns, track_.id, function, total.calls, static_cast<uint64_t>(total.total_ns),
          whole_ns(total.total_cost), static_cast<uint64_t>(total.self_ns),
          whole_ns(total.self_cost), total.finished, whole_ns(total.sum),
          total.finished > 0 ? whole_ns(total.min) : 0, whole_ns(total.max), total.unfinished});
    }
    total = {.open = total.open,
             .is_listed = total.open > 0,
             .began_earlier = total.open > 0,
             .total_ns = -clock_ns,
             .total_cost = -cost};
  }
  std::erase_if(listed_, [this](uint32_t function) { return !totals_[function].is_listed; });
  batch_.flush_if_large();
  return rows;
}

}  // namespace framelens::record
