#include "capture/spans.h"

#include <cstring>

namespace framelens::capture {
namespace {

ColumnBytes symbols(const std::vector<uint8_t>& bytes, size_t count) {
  return {{reinterpret_cast<const char*>(bytes.data()), count}, ColumnBytes::Content::kSymbols};
}

// Does not branch on the size of a number, which a CPU could not predict.
[[gnu::always_inline]] inline uint8_t split(uint64_t value, uint8_t*& low, std::string& wides) {
  if (value >= SplitNumbers::kFirstWide) [[unlikely]] {
    put_varint(wides, value);
    return SplitNumbers::kWideHead;
  }
  const uint64_t two_bytes = value >= SplitNumbers::kFirstTwoByte ? 1 : 0;
  *low = static_cast<uint8_t>(value);
  low += two_bytes;
  return static_cast<uint8_t>(value >> (two_bytes * 8) | two_bytes * SplitNumbers::kFirstTwoByte);
}

}  // namespace

void SplitNumbers::append(std::span<const uint64_t> values) {
  if (heads.size() < head_count + values.size()) {
    heads.resize(head_count + values.size());
    lows.resize(heads.size());
  }
  uint8_t* head = heads.data() + head_count;
  uint8_t* low = lows.data() + low_count;
  head_count += values.size();
  // Four are loaded before any is stored. Where speculative store bypass is off, as in many
  // virtual machines, a load waits for the address of every store before it.
  for (; values.size() >= 4; values = values.subspan(4), head += 4) {
    const uint64_t a = values[0];
    const uint64_t b = values[1];
    const uint64_t c = values[2];
    const uint64_t d = values[3];
    if ((a | b | c | d) < kFirstTwoByte) {
      const auto packed = static_cast<uint32_t>(a | b << 8 | c << 16 | d << 24);
      std::memcpy(head, &packed, sizeof(packed));
      continue;
    }
    head[0] = split(a, low, wides);
    head[1] = split(b, low, wides);
    head[2] = split(c, low, wides);
    head[3] = split(d, low, wides);
  }
  for (const uint64_t value : values) *head++ = split(value, low, wides);
  low_count = low - lows.data();
}

void SplitNumbers::clear() {
  head_count = low_count = 0;
  wides.clear();
}

void SpanEncoder::add(const SpanTrack& before, std::span<const uint64_t> sites,
                      std::span<const uint64_t> deltas) {
  if (before.id != run_start_.id) {
    close_run();
    run_start_ = before;
  }
  sites_.append(sites);
  deltas_.append(deltas);
}

void SpanEncoder::close_run() {
  if (events() > run_first_event_) {
    put_varint(runs_, run_start_.id);
    put_varint(runs_, run_start_.depth);
    put_varint(runs_, zigzag(run_start_.last_ns - previous_run_ns_));
    put_varint(runs_, events() - run_first_event_);
    previous_run_ns_ = run_start_.last_ns;
  }
  run_first_event_ = events();
  run_start_ = {};
}

std::string SpanEncoder::take_chunk(ChunkType type, ChunkEncoder& encoder) {
  close_run();
  const std::array<ColumnBytes, kSpanColumnNames.size()> columns{
      ColumnBytes{runs_},
      symbols(sites_.heads, events()),
      symbols(sites_.lows, sites_.low_count),
      ColumnBytes{sites_.wides},
      symbols(deltas_.heads, events()),
      symbols(deltas_.lows, deltas_.low_count),
      ColumnBytes{deltas_.wides}};
  std::string chunk = encoder.encode(type, columns);
  sites_.clear();
  deltas_.clear();
  runs_.clear();
  run_first_event_ = 0;
  previous_run_ns_ = 0;
  return chunk;
}

}  // namespace framelens::capture
