// The spans chunk: begins and ends of nested spans, the bulk of most captures.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "capture/bytes.h"
#include "capture/chunk_encoder.h"

namespace framelens::capture {

inline constexpr std::array<std::string_view, 7> kSpanColumnNames{
    "runs", "site_heads", "site_lows", "site_wides", "delta_heads", "delta_lows", "delta_wides"};

// The site of an event that ends the innermost open span.
inline constexpr uint32_t kSpanEnd = 0;

// Numbers are split over three columns, so that the byte which says how large one is can be
// entropy-coded apart from the noise in its low bits. A head below 128 is the number itself, 255
// stands for a varint in `wides`, and any other is 128 plus the byte above the one in `lows`.
struct SplitNumbers {
  static constexpr uint64_t kFirstTwoByte = 128;
  static constexpr uint64_t kWideHead = 255;
  static constexpr uint64_t kFirstWide = (kWideHead - kFirstTwoByte) << 8;

  std::vector<uint8_t> heads;
  std::vector<uint8_t> lows;
  size_t low_count = 0;
  std::string wides;
};

// What the encoder must remember about a track.
struct SpanTrack {
  uint32_t id = 0;
  uint32_t depth = 0;
  int64_t last_ns = 0;
};

class SpanEncoder {
 public:
  // Adds events to one track. It keeps its state in registers, and hands it back when destroyed.
  class Run {
   public:
    // At most `most_events` may be added.
    Run(SpanEncoder& encoder, SpanTrack& track, size_t most_events)
        : encoder_(encoder.prepare(track, most_events)),
          track_(track),
          site_heads_(encoder.sites_.heads.data()),
          delta_heads_(encoder.deltas_.heads.data()),
          site_low_(encoder.sites_.lows.data() + encoder.sites_.low_count),
          delta_low_(encoder.deltas_.lows.data() + encoder.deltas_.low_count),
          count_(encoder.count_),
          depth_(track.depth),
          last_ns_(track.last_ns) {}
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run() {
      encoder_.sites_.low_count = site_low_ - encoder_.sites_.lows.data();
      encoder_.deltas_.low_count = delta_low_ - encoder_.deltas_.lows.data();
      encoder_.count_ = count_;
      track_.depth = static_cast<uint32_t>(depth_);
      track_.last_ns = last_ns_;
    }

    // Refuses an end when nothing is open. Time never runs backwards on a track: an earlier time is
    // stored as the latest one. Begins and ends come in no order that a CPU can predict, so
    // nothing here branches on which it is.
    bool add(uint32_t site, int64_t time_ns) {
      const int64_t depth = depth_ + 2 * int64_t{site != kSpanEnd} - 1;
      if (depth < 0) [[unlikely]] {
        return false;
      }
      depth_ = depth;
      time_ns = std::max(time_ns, last_ns_);
      site_heads_[count_] = split(site, site_low_, encoder_.sites_.wides);
      delta_heads_[count_] = split(time_ns - last_ns_, delta_low_, encoder_.deltas_.wides);
      last_ns_ = time_ns;
      ++count_;
      return true;
    }
    int64_t last_ns() const { return last_ns_; }

   private:
    static uint8_t split(uint64_t value, uint8_t*& low, std::string& wides) {
      if (value >= SplitNumbers::kFirstWide) [[unlikely]] {
        put_varint(wides, value);
        return SplitNumbers::kWideHead;
      }
      const uint64_t two_bytes = value >= SplitNumbers::kFirstTwoByte ? 1 : 0;
      *low = static_cast<uint8_t>(value);
      low += two_bytes;
      return static_cast<uint8_t>(value >> (two_bytes * 8) | two_bytes * 128);
    }

    SpanEncoder& encoder_;
    SpanTrack& track_;
    uint8_t* site_heads_;
    uint8_t* delta_heads_;
    uint8_t* site_low_;
    uint8_t* delta_low_;
    size_t count_;
    int64_t depth_;
    int64_t last_ns_;
  };

  size_t events() const { return count_; }

  // Encodes what was added, and starts afresh.
  std::string take_chunk(ChunkEncoder& encoder);

 private:
  SpanEncoder& prepare(const SpanTrack& track, size_t most_events);
  void close_run();

  SplitNumbers sites_;
  SplitNumbers deltas_;
  size_t count_ = 0;
  std::string runs_;
  SpanTrack run_start_;
  size_t run_first_event_ = 0;
  int64_t previous_run_ns_ = 0;
};

// Decodes a spans chunk into `sink`, and returns false if it is malformed:
//   void run(SpanTrack)        the following events are on this track, which was in this state
//   void begin(site, time_ns)
//   void end(time_ns)
template <typename Sink>
bool read_spans(std::span<const std::string_view> columns, Sink& sink) {
  if (columns.size() < kSpanColumnNames.size()) return false;
  std::array<ByteReader, kSpanColumnNames.size()> in;
  for (size_t i = 0; i < in.size(); ++i) in[i] = ByteReader(columns[i]);
  const auto number = [&in](size_t first) -> uint64_t {
    const uint64_t head = in[first].byte();
    if (head < SplitNumbers::kFirstTwoByte) return head;
    if (head == SplitNumbers::kWideHead) return in[first + 2].varint();
    return (head - SplitNumbers::kFirstTwoByte) << 8 | in[first + 1].byte();
  };

  uint64_t run_ns = 0;
  while (!in[0].empty()) {
    const auto track = static_cast<uint32_t>(in[0].varint());
    uint64_t depth = static_cast<uint32_t>(in[0].varint());
    run_ns += unzigzag(in[0].varint());
    uint64_t events = in[0].varint();
    if (in[0].failed() || run_ns > uint64_t{kMaxTimeNs}) return false;
    sink.run(SpanTrack{track, static_cast<uint32_t>(depth), static_cast<int64_t>(run_ns)});
    for (auto time_ns = static_cast<int64_t>(run_ns); events > 0; --events) {
      const auto site = static_cast<uint32_t>(number(1));
      const uint64_t delta = number(4);
      if (in[1].failed() || delta > static_cast<uint64_t>(kMaxTimeNs - time_ns)) return false;
      time_ns += static_cast<int64_t>(delta);
      if (site != kSpanEnd) {
        ++depth;
        sink.begin(site, time_ns);
      } else {
        if (depth-- == 0) return false;
        sink.end(time_ns);
      }
    }
  }
  return std::all_of(in.begin(), in.end(),
                     [](const ByteReader& column) { return column.empty() && !column.failed(); });
}

}  // namespace framelens::capture
