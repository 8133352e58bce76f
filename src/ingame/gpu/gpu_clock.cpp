#include "ingame/gpu/gpu_clock.h"

#include <algorithm>

namespace framelens::gpu {
namespace {

constexpr double kMostDrift = 0.02;
constexpr double kCoarsestTickNs = 100'000;

// `to` - `from` on a counter that wraps: of all possible answers, the one nearest to `expected`.
double ticks_between(uint64_t from, uint64_t to, uint64_t mask, double expected) {
  const auto whole = static_cast<int64_t>(expected);
  const uint64_t ahead = (to - from - static_cast<uint64_t>(whole)) & mask;
  const auto error = static_cast<int64_t>(ahead > mask / 2 ? ahead | ~mask : ahead);
  return static_cast<double>(whole) + static_cast<double>(error);
}

}  // namespace

std::optional<double> measure_ns_per_tick(const Calibration& earlier, const Calibration& later,
                                          uint64_t mask, double nominal) {
  const auto elapsed_ns = static_cast<double>(later.ns - earlier.ns);
  const double ticks = ticks_between(earlier.ticks, later.ticks, mask, elapsed_ns / nominal);
  const double nominal_ns = ticks * nominal;
  if (nominal_ns <= elapsed_ns * (1 - kMostDrift) || nominal_ns >= elapsed_ns * (1 + kMostDrift)) {
    return std::nullopt;
  }
  return elapsed_ns / ticks;
}

std::optional<int64_t> Placement::to_ns(uint64_t ticks) const {
  const uint64_t offset = (ticks - start_ticks) & mask;
  if (offset > duration_ticks) return std::nullopt;
  const auto offset_ns = static_cast<int64_t>(static_cast<double>(offset) * ns_per_tick);
  return std::min(start_ns + offset_ns, end_ns);
}

std::optional<Placement> GpuClock::place(const BatchTimes& batch) {
  const Calibration base = batch.calibration.value_or(
      guess_.value_or(Calibration{batch.start_ticks, batch.submitted_ns, ns_per_tick_}));
  const uint64_t duration_ticks = (batch.end_ticks - batch.start_ticks) & mask_;
  const auto room_ns = static_cast<double>(batch.seen_ns - batch.submitted_ns);
  const double claimed_ns = static_cast<double>(duration_ticks) * base.ns_per_tick;
  if (claimed_ns > room_ns * (1 + kMostDrift) + kCoarsestTickNs) return std::nullopt;
  const double duration_ns = std::min(claimed_ns, room_ns);

  // A batch may wait for any number of wraps before it starts, but is seen soon after it ends.
  const auto seen_after_ns = static_cast<double>(batch.seen_ns - base.ns);
  const double end_after_ns =
      ticks_between(base.ticks, batch.end_ticks, mask_, seen_after_ns / base.ns_per_tick) *
      base.ns_per_tick;
  const double unseen_ns = std::clamp(seen_after_ns - end_after_ns, 0.0, room_ns - duration_ns);
  const int64_t end_ns = batch.seen_ns - static_cast<int64_t>(unseen_ns);

  guess_ = Calibration{batch.end_ticks, end_ns, base.ns_per_tick};
  return Placement{.start_ns = end_ns - static_cast<int64_t>(duration_ns),
                   .end_ns = end_ns,
                   .start_ticks = batch.start_ticks,
                   .duration_ticks = duration_ticks,
                   .mask = mask_,
                   .ns_per_tick = base.ns_per_tick};
}

}  // namespace framelens::gpu
