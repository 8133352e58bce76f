#include "ingame/markers/results.h"

#include <atomic>

#include "ingame/gpu/gpu_clock.h"
#include "ingame/gpu/reporting.h"
#include "ingame/markers/timing.h"
#include "ingame/runtime/clock.h"
#include "ingame/runtime/runtime.h"

namespace framelens::markers {
namespace {

constinit std::atomic<uint32_t> next_queue{wire::first_queue_of(wire::GpuLibrary::kSdk)};

int64_t pixels_of(const Marker& marker) {
  if (marker.samples == 0 || !marker.samples_passed) return FRAMELENS_UNKNOWN;
  return static_cast<int64_t>((*marker.samples_passed + marker.samples / 2) / marker.samples);
}

uint32_t wire_flags_of(const FramelensMilestone& milestone, bool polled) {
  using wire::GpuMilestone;
  uint32_t flags = polled ? GpuMilestone::kPolled : 0;
  if ((milestone.doubts & FRAMELENS_DOUBT_INSIDE_PASS) != 0) flags |= GpuMilestone::kInsidePass;
  if ((milestone.doubts & FRAMELENS_DOUBT_SEEN_LATE) != 0) flags |= GpuMilestone::kSeenLate;
  if (milestone.since_start_ns == FRAMELENS_UNKNOWN) flags |= GpuMilestone::kUntimed;
  return flags;
}

}  // namespace

Results::Results(const Description& device, uint32_t max_milestones)
    : device_(device),
      queue_(next_queue.fetch_add(1, std::memory_order_relaxed)),
      milestones_(max_milestones),
      pointers_(max_milestones),
      names_(max_milestones) {}

bool Results::publish(const Frame& frame) {
  const std::span milestones(milestones_.data(), frame.milestones);
  const int64_t latency_ns =
      device_.polled
          ? time_by_polling(frame, milestones)
          : time_by_ticks(frame, {gpu::tick_mask(device_.valid_bits), device_.ns_per_tick},
                          runtime::monotonic_ns(), milestones);
  bool all_timed = true;
  for (size_t i = 0; i < milestones.size(); ++i) {
    const Marker& marker = frame.storage[i + 1];
    FramelensMilestone& milestone = milestones[i];
    names_[i] = marker.name;
    pointers_[i] = &milestone;
    milestone.size = sizeof(milestone);
    milestone.name = names_[i].data();
    milestone.pixels = pixels_of(marker);
    if (device_.software && !device_.isolated) milestone.doubts |= FRAMELENS_DOUBT_SOFTWARE;
    all_timed = all_timed && milestone.since_start_ns != FRAMELENS_UNKNOWN;
  }
  last_ = {.size = sizeof(last_),
           .method = device_.polled ? FRAMELENS_METHOD_POLLED : FRAMELENS_METHOD_TIMESTAMPS,
           .index = frame.index,
           .issued_ns = frame.issued_ns,
           .latency_ns = latency_ns,
           .count = milestones.size(),
           .milestones = pointers_.data()};
  if (runtime::recording()) write_to_sessions();
  return all_timed;
}

void Results::announce() {
  const uint64_t epoch = runtime::session_epoch();
  if (announced_in_epoch_ == epoch) return;
  const wire::GpuQueue queue{.queue = queue_,
                             .family = device_.family,
                             .index = device_.index,
                             .flags = (device_.software ? wire::GpuQueue::kSoftware : 0) |
                                      (device_.calibrated ? wire::GpuQueue::kCalibrated : 0)};
  const wire::GpuDriver driver{.queue = queue_,
                               .api = device_.api,
                               .flags = device_.isolated ? wire::GpuDriver::kIsolated : 0};
  if (gpu::announce_queue(queue, device_.name.view(), driver, device_.driver_key.view())) {
    announced_in_epoch_ = epoch;
  }
}

void Results::write_to_sessions() {
  static_assert(static_cast<uint64_t>(FRAMELENS_UNKNOWN) == wire::kUnknownCount);
  announce();
  for (const FramelensMilestone& milestone : std::span(milestones_.data(), last_.count)) {
    runtime::emit(
        wire::GpuMilestone{.frame = last_.index,
                           .issued_ns = last_.issued_ns,
                           .latency_ns = last_.latency_ns,
                           .since_start_ns = std::max<int64_t>(milestone.since_start_ns, 0),
                           .since_previous_ns = std::max<int64_t>(milestone.since_previous_ns, 0),
                           .pixels = static_cast<uint64_t>(milestone.pixels),
                           .queue = queue_,
                           .flags = wire_flags_of(milestone, device_.polled)},
        milestone.name);
  }
}

}  // namespace framelens::markers
