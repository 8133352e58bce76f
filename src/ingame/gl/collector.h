// Holds a context's submits until the GPU has finished them, and then reports them.
#pragma once

#include <deque>

#include "ingame/gl/batch.h"
#include "ingame/gl/query_pool.h"
#include "ingame/gpu/text.h"

namespace framelens::gl {

// Whatever calls the driver needs the context to be current.
class Collector {
 public:
  Collector(const Driver& gl, QueryPool& queries, bool isolated);

  // An empty batch, whose submit has been written; or nothing if it could not be.
  std::optional<Batch> begin();
  void add(Batch batch) { pending_.push_back(std::move(batch)); }
  bool empty() const { return pending_.empty(); }

  // Reports what has finished, without waiting. A driver flushes when asked about a query that it
  // has not yet sent, so the caller may spare the `newest` batches.
  void collect(size_t newest = 0);
  // Waits for the rest, but not for ever.
  void drain();
  void forget() { pending_.clear(); }

 private:
  bool announce();
  bool is_finished(const Batch& batch) const;
  bool read(Batch& batch);
  void calibrate();
  void report(Batch& batch);

  const Driver& gl_;
  QueryPool& queries_;
  bool isolated_;
  uint32_t queue_ = kNone;
  gpu::Name name_;
  uint64_t announced_in_epoch_ = 0;
  std::deque<Batch> pending_;
  Batch spare_;
  gpu::GpuClock clock_;
  std::optional<gpu::Calibration> calibration_;
  uint64_t last_ticks_ = 0;
};

}  // namespace framelens::gl
