#include "ingame/markers/timing.h"

#include <algorithm>

namespace framelens::markers {
namespace {

// How far a GPU's clock may differ from the CPU's before its timestamps count as impossible.
constexpr double kMostDrift = 0.02;
constexpr double kCoarsestTickNs = 100'000;

// A polled time is good if its error is at most a twentieth of it, or less than these.
constexpr int64_t kHarmlessErrorNs = 100'000;
constexpr int64_t kHarmlessLatencyErrorNs = 1'000'000;

bool is_good(int64_t time_ns, int64_t error_ns, int64_t harmless_ns) {
  return error_ns <= std::max(time_ns / 20, harmless_ns);
}

int64_t lateness_ns(const Marker& marker) { return *marker.seen_ns - marker.earliest_ns; }

// Each end was seen late by no more than its lateness, so the two errors cannot add up.
bool is_good_interval(const Marker& from, const Marker& to) {
  return is_good(*to.seen_ns - *from.seen_ns, std::max(lateness_ns(from), lateness_ns(to)),
                 kHarmlessErrorNs);
}

void clear(std::span<FramelensMilestone> milestones) {
  for (FramelensMilestone& milestone : milestones) {
    milestone.since_start_ns = milestone.since_previous_ns = FRAMELENS_UNKNOWN;
    milestone.doubts = 0;
  }
}

uint32_t doubts_of_place(const Marker& previous, const Marker& marker) {
  return previous.views != 0 || marker.views != 0 ? FRAMELENS_DOUBT_INSIDE_PASS : 0;
}

}  // namespace

int64_t time_by_ticks(const Frame& frame, TickFormat format, int64_t finished_ns,
                      std::span<FramelensMilestone> milestones) {
  clear(milestones);
  const Marker& start = frame.storage[0];
  if (!start.ticks) return FRAMELENS_UNKNOWN;
  const auto ns_between = [&](uint64_t from, uint64_t to) {
    return static_cast<double>((to - from) & format.mask) * format.ns_per_tick;
  };
  const double room_ns =
      static_cast<double>(finished_ns - frame.issued_ns) * (1 + kMostDrift) + kCoarsestTickNs;

  const Marker* previous = &start;
  int64_t previous_ns = 0;
  for (size_t i = 0; i < milestones.size(); ++i) {
    const Marker& marker = frame.storage[i + 1];
    if (!marker.ticks) continue;
    const double claimed_ns = ns_between(*start.ticks, *marker.ticks);
    if (claimed_ns > room_ns || claimed_ns < static_cast<double>(previous_ns)) continue;
    milestones[i].since_start_ns = static_cast<int64_t>(claimed_ns);
    milestones[i].since_previous_ns = milestones[i].since_start_ns - previous_ns;
    milestones[i].doubts = doubts_of_place(*previous, marker);
    previous = &marker;
    previous_ns = milestones[i].since_start_ns;
  }

  if (!frame.clock) return FRAMELENS_UNKNOWN;
  const double latency_ns = static_cast<double>(frame.clock->ns - frame.issued_ns) +
                            ns_between(frame.clock->ticks, *start.ticks);
  const double spare_ns = room_ns - static_cast<double>(previous_ns) - latency_ns;
  const bool may_hide_a_wrap = spare_ns > static_cast<double>(format.mask) * format.ns_per_tick;
  return spare_ns < 0 || may_hide_a_wrap ? FRAMELENS_UNKNOWN : static_cast<int64_t>(latency_ns);
}

int64_t time_by_polling(const Frame& frame, std::span<FramelensMilestone> milestones) {
  clear(milestones);
  const Marker& start = frame.storage[0];
  if (!start.seen_ns) return FRAMELENS_UNKNOWN;
  for (size_t i = 0; i < milestones.size() && frame.storage[i + 1].seen_ns; ++i) {
    const Marker& previous = frame.storage[i];
    const Marker& marker = frame.storage[i + 1];
    milestones[i].since_start_ns = *marker.seen_ns - *start.seen_ns;
    milestones[i].since_previous_ns = *marker.seen_ns - *previous.seen_ns;
    milestones[i].doubts = doubts_of_place(previous, marker);
    if (!is_good_interval(start, marker) || !is_good_interval(previous, marker)) {
      milestones[i].doubts |= FRAMELENS_DOUBT_SEEN_LATE;
    }
  }
  const int64_t latency_ns = *start.seen_ns - frame.issued_ns;
  return is_good(latency_ns, lateness_ns(start), kHarmlessLatencyErrorNs) ? latency_ns
                                                                          : FRAMELENS_UNKNOWN;
}

}  // namespace framelens::markers
