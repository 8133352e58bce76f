#include "ingame/markers/timing.h"

#include <gtest/gtest.h>

#include <vector>

namespace framelens::markers {
namespace {

constexpr int64_t kMs = 1'000'000;
constexpr uint64_t kWrap = uint64_t{1} << 36;
constexpr TickFormat k36Bits{kWrap - 1, 10};

// A frame that was issued at time 0. Its first marker is the start.
struct Timed {
  explicit Timed(std::vector<Marker> all) : markers(std::move(all)), results(markers.size() - 1) {}
  Frame frame(std::optional<ClockReading> clock = {}) {
    return {.storage = markers.data(), .clock = clock};
  }

  std::vector<Marker> markers;
  std::vector<FramelensMilestone> results;
};

Marker seen(int64_t earliest_ns, int64_t seen_ns) {
  return {.earliest_ns = earliest_ns, .seen_ns = seen_ns};
}

TEST(Timing, TicksSurviveAWrap) {
  Timed it({{.ticks = kWrap - 100}, {.ticks = kWrap - 1}, {.ticks = 200}});
  // The clock may be read with more bits than a timestamp has.
  const Frame frame = it.frame(ClockReading{3 * kWrap - 400, 50});
  EXPECT_EQ(time_by_ticks(frame, k36Bits, kMs, it.results), 3050);
  EXPECT_EQ(it.results[0].since_start_ns, 990);
  EXPECT_EQ(it.results[1].since_start_ns, 3000);
  EXPECT_EQ(it.results[1].since_previous_ns, 2010);
}

TEST(Timing, MissingBackwardAndImpossibleTicksHaveNoTime) {
  Timed it({{.ticks = 1000},
            {.ticks = 1500},
            {},
            {.ticks = 1400},
            {.ticks = 999},
            {.ticks = 1000 + kMs},
            {.ticks = 1600}});
  time_by_ticks(it.frame(), k36Bits, kMs, it.results);
  for (size_t i = 1; i <= 4; ++i) {
    EXPECT_EQ(it.results[i].since_start_ns, FRAMELENS_UNKNOWN) << i;
    EXPECT_EQ(it.results[i].since_previous_ns, FRAMELENS_UNKNOWN) << i;
  }
  EXPECT_EQ(it.results[5].since_previous_ns, 1000);
}

TEST(Timing, LatencyIsNeverGuessed) {
  Timed it({{.ticks = 1000}, {.ticks = 1500}});
  const auto latency = [&](std::optional<ClockReading> clock, int64_t finished_ns) {
    return time_by_ticks(it.frame(clock), k36Bits, finished_ns, it.results);
  };
  EXPECT_EQ(latency(ClockReading{900, 0}, kMs), 1000);
  EXPECT_EQ(latency({}, kMs), FRAMELENS_UNKNOWN);
  EXPECT_EQ(latency(ClockReading{1001, 0}, kMs), FRAMELENS_UNKNOWN);
  EXPECT_EQ(latency(ClockReading{900, 0}, 11 * kWrap), FRAMELENS_UNKNOWN);
  EXPECT_EQ(it.results[0].since_start_ns, 5000);
}

TEST(Timing, AMarkerInAPassAlsoTaintsTheNext) {
  Timed it({{.ticks = 0}, {.views = 1, .ticks = 1}, {.ticks = 2}, {.ticks = 3}});
  time_by_ticks(it.frame(), k36Bits, kMs, it.results);
  EXPECT_EQ(it.results[0].doubts, FRAMELENS_DOUBT_INSIDE_PASS);
  EXPECT_EQ(it.results[1].doubts, FRAMELENS_DOUBT_INSIDE_PASS);
  EXPECT_EQ(it.results[2].doubts, 0);
}

TEST(Timing, ALateLookTaintsTheIntervalsOnBothSides) {
  Timed it({seen(kMs, kMs),
            seen(20 * kMs, 21 * kMs),
            seen(38 * kMs, 41 * kMs),
            seen(61 * kMs, 61 * kMs),
            seen(81 * kMs, 81 * kMs),
            {}});
  EXPECT_EQ(time_by_polling(it.frame(), it.results), kMs);
  EXPECT_EQ(it.results[0].doubts, 0);
  EXPECT_EQ(it.results[1].doubts, FRAMELENS_DOUBT_SEEN_LATE);
  EXPECT_EQ(it.results[2].doubts, FRAMELENS_DOUBT_SEEN_LATE);
  EXPECT_EQ(it.results[3].doubts, 0);
  EXPECT_EQ(it.results[3].since_start_ns, 80 * kMs);
  EXPECT_EQ(it.results[3].since_previous_ns, 20 * kMs);
  EXPECT_EQ(it.results[4].since_start_ns, FRAMELENS_UNKNOWN);
}

TEST(Timing, ALateStartTaintsTheFrameAndHidesItsLatency) {
  Timed it({seen(0, 5 * kMs), seen(25 * kMs, 25 * kMs), seen(45 * kMs, 45 * kMs)});
  EXPECT_EQ(time_by_polling(it.frame(), it.results), FRAMELENS_UNKNOWN);
  EXPECT_EQ(it.results[1].doubts, FRAMELENS_DOUBT_SEEN_LATE);
}

}  // namespace
}  // namespace framelens::markers
