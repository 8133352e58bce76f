#include "ingame/gl/collector.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "ingame/gl/notes.h"
#include "ingame/gpu/driver_key.h"
#include "ingame/gpu/reporting.h"
#include "ingame/runtime/clock.h"
#include "ingame/runtime/runtime.h"

namespace framelens::gl {
namespace {

constexpr size_t kMostQueriesInFlight = size_t{1} << 17;
constexpr int64_t kCalibrationLifeNs = 500'000'000;
constexpr int64_t kSlowestCalibrationNs = 100'000;
constexpr int64_t kLongestDrainNs = 5'000'000'000;
constexpr timespec kDrainStep{.tv_sec = 0, .tv_nsec = 200'000};
// A context that was lost says that its results are there, and then writes none.
constexpr uint64_t kNotWritten = UINT64_MAX;

constexpr uint32_t kFirstQueue = wire::first_queue_of(wire::GpuLibrary::kGlPreload);
constinit std::atomic<uint32_t> next_queue{kFirstQueue};
constinit std::atomic<uint64_t> next_submit{wire::first_submit_of(wire::GpuLibrary::kGlPreload)};

}  // namespace

Collector::Collector(const Driver& gl, QueryPool& queries, bool isolated)
    : gl_(gl),
      queries_(queries),
      isolated_(isolated),
      clock_(static_cast<uint32_t>(gl.timestamp_bits), 1) {}

bool Collector::announce() {
  const uint64_t epoch = runtime::session_epoch();
  if (announced_in_epoch_ == epoch) return true;
  if (queue_ == kNone) {
    queue_ = next_queue++;
    name_ << "context " << uint64_t{queue_ - kFirstQueue};
  }
  wire::GpuQueue queue{.queue = queue_, .family = 0, .index = queue_ - kFirstQueue};
  if (gl_.is_software) queue.flags |= wire::GpuQueue::kSoftware;
  if (gl_.GetInteger64v != nullptr) queue.flags |= wire::GpuQueue::kCalibrated;
  const wire::GpuDriver driver{.queue = queue_,
                               .api = wire::GpuApi::kGl,
                               .flags = isolated_ ? wire::GpuDriver::kIsolated : 0};
  const gpu::DriverKey key = gpu::gl_driver_key(gl_.renderer, gl_.version_text);
  if (!gpu::announce_queue(queue, gl_.renderer, driver, key.view())) return false;
  announced_in_epoch_ = epoch;
  return true;
}

std::optional<Batch> Collector::begin() {
  if (!announce()) return std::nullopt;
  const uint64_t submit = next_submit++;
  if (runtime::emit(wire::GpuSubmit{.submit = submit, .queue = queue_}) == 0) return std::nullopt;
  if (queries_.in_use() > kMostQueriesInFlight) {
    say(Note::kTooManyInFlight);
    return std::nullopt;
  }
  if (gl_.timestamp_bits == 0) say(Note::kNoTimestamps);
  Batch batch = std::exchange(spare_, {});
  batch.submit = submit;
  batch.submitted_ns = runtime::monotonic_ns();
  return batch;
}

// Queries of one type finish in order (OpenGL 4.6, section 4.2.3).
bool Collector::is_finished(const Batch& batch) const {
  for (const GLuint query :
       {batch.stamps.back().query, batch.counts.empty() ? 0 : batch.counts.back().query}) {
    GLuint available = query == 0 ? GL_TRUE : GL_FALSE;
    if (query != 0) gl_.GetQueryObjectuiv(query, GL_QUERY_RESULT_AVAILABLE, &available);
    if (available == GL_FALSE) return false;
  }
  return true;
}

// Returns whether the driver gave every result.
bool Collector::read(Batch& batch) {
  bool whole = true;
  const auto result_of = [&](GLuint query, QueryUse use) {
    GLuint64 result = kNotWritten;
    if (gl_.GetQueryObjectui64v != nullptr) {
      gl_.GetQueryObjectui64v(query, GL_QUERY_RESULT, &result);
    } else {
      GLuint narrow = 0;
      gl_.GetQueryObjectuiv(query, GL_QUERY_RESULT, &narrow);
      result = narrow;
    }
    queries_.give_back(use, query);
    whole &= result != kNotWritten;
    return result;
  };
  for (Stamp& stamp : batch.stamps) {
    if (stamp.query != 0) stamp.ticks = result_of(stamp.query, QueryUse::kTimestamp);
    whole &= stamp.query != 0 || gl_.timestamp_bits == 0;
    // llvmpipe stamps when a rasteriser thread gets a core, which may be after the dispatch or copy
    // that follows has run on other threads. With nothing to wait for, the true time is known.
    if (stamp.issued_ticks != 0) {
      stamp.ticks = std::min(stamp.ticks, std::max(stamp.issued_ticks, last_ticks_));
    }
    last_ticks_ = stamp.ticks;
  }
  for (Count& count : batch.counts) count.samples = result_of(count.query, QueryUse::kSamples);
  return whole;
}

void Collector::calibrate() {
  if (gl_.GetInteger64v == nullptr) return;
  if (calibration_ && runtime::monotonic_ns() - calibration_->ns < kCalibrationLifeNs) return;
  gpu::Calibration best{};
  int64_t least_ns = INT64_MAX;
  for (int attempt = 0; attempt < 3 && least_ns > kSlowestCalibrationNs; ++attempt) {
    GLint64 ticks = 0;
    const int64_t before_ns = runtime::monotonic_ns();
    gl_.GetInteger64v(GL_TIMESTAMP, &ticks);
    const int64_t taken_ns = runtime::monotonic_ns() - before_ns;
    if (ticks == 0) return;  // Some drivers have the queries but cannot read the clock.
    if (taken_ns >= least_ns) continue;
    least_ns = taken_ns;
    best = {static_cast<uint64_t>(ticks), before_ns + taken_ns / 2, 1};
  }
  if (calibration_ && least_ns <= kSlowestCalibrationNs) {
    const uint64_t mask = gpu::tick_mask(static_cast<uint32_t>(gl_.timestamp_bits));
    best.ns_per_tick = gpu::measure_ns_per_tick(*calibration_, best, mask, 1).value_or(1);
  }
  calibration_ = best;
}

// GL_GPU_DISJOINT_EXT is left alone, since reading it would hide the event from the game.
void Collector::report(Batch& batch) {
  if (!read(batch)) return say(Note::kImpossibleTimestamps);
  std::optional<gpu::Placement> placement;
  if (gl_.timestamp_bits != 0) {
    calibrate();
    placement = clock_.place({batch.stamps.front().ticks, batch.stamps.back().ticks,
                              batch.submitted_ns, runtime::monotonic_ns(), calibration_});
    if (!placement) return say(Note::kImpossibleTimestamps);
  }
  batch.report(queue_, name_.view(), placement);
}

void Collector::collect(size_t newest) {
  if (pending_.size() <= newest) return;
  const QueryBufferAside aside(gl_);
  while (!aside.stuck() && pending_.size() > newest && is_finished(pending_.front())) {
    spare_ = std::move(pending_.front());
    pending_.pop_front();
    report(spare_);
    spare_.clear();
  }
}

void Collector::drain() {
  const int64_t deadline_ns = runtime::monotonic_ns() + kLongestDrainNs;
  for (collect(); !empty() && runtime::recording(); collect()) {
    if (runtime::monotonic_ns() > deadline_ns) return;
    syscall(SYS_nanosleep, &kDrainStep, nullptr);  // libc's is a cancellation point.
  }
}

}  // namespace framelens::gl
