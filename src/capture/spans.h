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

  void append(std::span<const uint64_t> values);
  void clear();

  // The vectors only grow, since resizing one fills it.
  std::vector<uint8_t> heads;
  size_t head_count = 0;
  std::vector<uint8_t> lows;
  size_t low_count = 0;
  std::string wides;
};

// The state of a track between two events.
struct SpanTrack {
  uint32_t id = 0;
  uint32_t depth = 0;
  int64_t last_ns = 0;
};

class SpanEncoder {
 public:
  // Adds events to a track that is in the state `before`. Each is a site, or kSpanEnd while a span
  // is open, and the nanoseconds since the event before.
  void add(const SpanTrack& before, std::span<const uint64_t> sites,
           std::span<const uint64_t> deltas);

  size_t events() const { return sites_.head_count; }

  // Encodes what was added, and starts afresh.
  std::string take_chunk(ChunkType type, ChunkEncoder& encoder);

 private:
  void close_run();

  SplitNumbers sites_;
  SplitNumbers deltas_;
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
