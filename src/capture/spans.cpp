#include "capture/spans.h"

namespace framelens::capture {
namespace {

ColumnBytes symbols(const std::vector<uint8_t>& bytes, size_t count) {
  return {{reinterpret_cast<const char*>(bytes.data()), count}, ColumnBytes::Content::kSymbols};
}

}  // namespace

SpanEncoder& SpanEncoder::prepare(const SpanTrack& track, size_t most_events) {
  if (track.id != run_start_.id) {
    close_run();
    run_start_ = track;
  }
  const size_t needed = count_ + most_events;
  if (sites_.heads.size() < needed) {
    for (SplitNumbers* numbers : {&sites_, &deltas_}) {
      numbers->heads.resize(needed);
      numbers->lows.resize(needed);
    }
  }
  return *this;
}

void SpanEncoder::close_run() {
  if (count_ > run_first_event_) {
    put_varint(runs_, run_start_.id);
    put_varint(runs_, run_start_.depth);
    put_varint(runs_, zigzag(run_start_.last_ns - previous_run_ns_));
    put_varint(runs_, count_ - run_first_event_);
    previous_run_ns_ = run_start_.last_ns;
  }
  run_first_event_ = count_;
  run_start_ = {};
}

std::string SpanEncoder::take_chunk(ChunkEncoder& encoder) {
  close_run();
  const std::array<ColumnBytes, kSpanColumnNames.size()> columns{
      ColumnBytes{runs_},
      symbols(sites_.heads, count_),
      symbols(sites_.lows, sites_.low_count),
      ColumnBytes{sites_.wides},
      symbols(deltas_.heads, count_),
      symbols(deltas_.lows, deltas_.low_count),
      ColumnBytes{deltas_.wides}};
  std::string chunk = encoder.encode(ChunkType::kSpans, columns);
  for (SplitNumbers* numbers : {&sites_, &deltas_}) {
    numbers->low_count = 0;
    numbers->wides.clear();
  }
  runs_.clear();
  count_ = run_first_event_ = 0;
  previous_run_ns_ = 0;
  return chunk;
}

}  // namespace framelens::capture
