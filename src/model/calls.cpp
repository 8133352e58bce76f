#include "model/calls.h"

namespace framelens::model {
namespace {

// Turns a file's ids into indexes, and keeps ends from closing calls whose begins are lost.
class CallDecoder {
 public:
  CallDecoder(const Calls& calls, CallVisitor& visitor)
      : calls_(calls), visitor_(visitor), states_(calls.tracks.size()) {}

  void run(const capture::SpanTrack& start) {
    const uint32_t track = calls_.track_ids[start.id];
    state_ = &states_[track];
    const bool after_gap = start.last_ns != state_->last_ns || start.depth != state_->open_in_file;
    if (after_gap) *state_ = {0, start.depth, start.last_ns};
    visitor_.turn_to(track, after_gap);
  }
  void begin(uint32_t site, int64_t time_ns) {
    *state_ = {state_->open + 1, state_->open_in_file + 1, time_ns};
    visitor_.begin(calls_.function_ids[capture::function_of_site(site)],
                   capture::start_of_site(site), time_ns);
  }
  void end(int64_t time_ns) {
    --state_->open_in_file;
    state_->last_ns = time_ns;
    if (state_->open == 0) return;
    --state_->open;
    visitor_.end(time_ns);
  }

 private:
  struct State {
    uint32_t open = 0;
    uint32_t open_in_file = 0;
    int64_t last_ns = 0;
  };

  const Calls& calls_;
  CallVisitor& visitor_;
  std::vector<State> states_;
  State* state_ = nullptr;
};

}  // namespace

void CallTotal::add(const CallTotalRow& other) {
  if (other.finished > 0) min_ns = finished > 0 ? std::min(min_ns, other.min_ns) : other.min_ns;
  max_ns = std::max(max_ns, other.max_ns);
  calls += other.calls;
  total_ns += other.total_ns;
  total_cost_ns += other.total_cost_ns;
  self_ns += other.self_ns;
  self_cost_ns += other.self_cost_ns;
  finished += other.finished;
  sum_ns += other.sum_ns;
  unfinished += other.unfinished;
}

void Calls::for_each_total(const std::function<void(const CallTotal&)>& visit) const {
  for (const CallTotal& sum : sums) visit(sum);
  for (const Columns& stored : stored_totals) {
    const std::vector<std::string_view> columns(stored.begin(), stored.end());
    capture::read_rows<capture::CallTotalRow>(columns, [&](capture::CallTotalRow row) {
      row.call_track = track_ids[row.call_track];
      row.hook_function = function_ids[row.hook_function];
      visit({row});
    });
  }
}

void Calls::for_each_call(CallVisitor& visitor) const {
  CallDecoder decoder(*this, visitor);
  for (const Columns& stored : stored_spans) {
    capture::read_spans(std::vector<std::string_view>(stored.begin(), stored.end()), decoder);
  }
}

}  // namespace framelens::model
