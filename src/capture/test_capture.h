// For tests: a capture that is built in memory, with the real writer.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/batch.h"
#include "capture/rows.h"
#include "capture/writer.h"

namespace framelens::capture {

class TestCapture {
 public:
  template <typename... Rows>
  void add(const Rows&... rows) {
    (batch.add(rows), ...);
  }
  void span_event(SpanTrack& track, uint32_t site, int64_t time_ns) {
    const uint64_t wide_site = site;
    const uint64_t delta = time_ns - track.last_ns;
    batch.spans().add(track, {&wide_site, 1}, {&delta, 1});
    track = {track.id, site == kSpanEnd ? track.depth - 1 : track.depth + 1, time_ns};
  }

  // Returns a path to the finished file.
  std::string close(int64_t end_ns) {
    batch.flush();
    batch.add(EndRow{end_ns});
    batch.flush();
    (void)writer.finish();
    return fmt::format("/proc/self/fd/{}", file.get());
  }

  UniqueFd file{memfd_create("capture", MFD_CLOEXEC)};
  Writer writer{UniqueFd(dup(file.get()))};
  Batch batch{writer};
};

}  // namespace framelens::capture
