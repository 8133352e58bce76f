// The viewer's timeline as trace formats want it: tracks on which spans nest.
#pragma once

#include "exports/export.h"
#include "timeline/track.h"

namespace framelens::exports {

struct TraceTrack {
  uint64_t id;  // From 1.
  const timeline::Group& group;
  const model::Thread* thread;  // Null unless the group is a thread's.
  std::string_view name;
  bool is_counter;
  bool is_threads_own;  // The one for the thread's zones.
};

// Names are any bytes.
class TraceSink {
 public:
  // A track comes before its events, and a group's tracks come together.
  virtual void track(const TraceTrack& track) = 0;
  // An unfinished span gets no end.
  virtual void begin(uint64_t track, const model::Span& span, const timeline::Label& label,
                     const timeline::Details& details) = 0;
  virtual void end(uint64_t track, int64_t time_ns) = 0;
  virtual void instant(uint64_t track, int64_t time_ns, const timeline::Label& label,
                       const timeline::Details& details) = 0;
  virtual void value(uint64_t track, int64_t time_ns, double value) = 0;

 protected:
  ~TraceSink() = default;
};

// Spans that reach into the selected time are given whole. Returns how much there was, in words.
std::string walk_trace(const analysis::Query& query, TraceSink& sink);

}  // namespace framelens::exports
