#include "ingame/gpu/gpu_clock.h"

#include <gtest/gtest.h>

namespace framelens::gpu {
namespace {

constexpr int64_t kMs = 1'000'000;
constexpr uint64_t kWrap = uint64_t{1} << 36;

TEST(GpuClock, FollowsTheCalibration) {
  GpuClock clock(64, 10);
  const auto placed = clock.place({1500, 1800, 7000, 90'000, Calibration{1000, 5000, 10}});
  ASSERT_TRUE(placed);
  EXPECT_EQ(placed->start_ns, 10'000);
  EXPECT_EQ(placed->end_ns, 13'000);
  EXPECT_EQ(placed->to_ns(1600), 11'000);
  EXPECT_EQ(placed->to_ns(1499), std::nullopt);
  EXPECT_EQ(placed->to_ns(1801), std::nullopt);
}

TEST(GpuClock, SurvivesAWrapWithinABatch) {
  GpuClock clock(36, 1);
  // A calibration may have more valid bits than the queue's timestamps.
  const auto placed = clock.place({kWrap - 100, 200, 0, kMs, Calibration{5 * kWrap - 400, 0, 1}});
  ASSERT_TRUE(placed);
  EXPECT_EQ(placed->start_ns, 300);
  EXPECT_EQ(placed->to_ns(50), 450);
  EXPECT_EQ(placed->end_ns, 600);
}

TEST(GpuClock, CountsTheWrapsThatABatchWaited) {
  GpuClock clock(36, 1);
  const auto late_ns = static_cast<int64_t>(3 * kWrap);
  const auto placed = clock.place({100, 200, 0, late_ns + kMs, Calibration{0, 0, 1}});
  ASSERT_TRUE(placed);
  EXPECT_EQ(placed->start_ns, late_ns + 100);
}

TEST(GpuClock, RefusesImpossibleDurations) {
  GpuClock clock(64, 1);
  EXPECT_FALSE(clock.place({200, 100, 0, kMs}));
  EXPECT_FALSE(clock.place({0, 2 * kMs, 0, kMs}));
}

TEST(GpuClock, WithoutCalibrationLearnsFromThePromptestBatch) {
  GpuClock clock(64, 1);
  const auto start_of = [&](int64_t submitted_ns, int64_t delay_ns) {
    const uint64_t ticks = 123'456'789'000 + submitted_ns + delay_ns;
    const auto placed = clock.place({ticks, ticks + kMs, submitted_ns, submitted_ns + 20 * kMs});
    EXPECT_EQ(placed->end_ns - placed->start_ns, kMs);
    return placed->start_ns;
  };
  EXPECT_EQ(start_of(100 * kMs, 5 * kMs), 100 * kMs);
  EXPECT_EQ(start_of(200 * kMs, 1000), 200 * kMs);
  EXPECT_EQ(start_of(300 * kMs, 7 * kMs), 307 * kMs - 1000);
}

TEST(GpuClock, WithoutCalibrationDriftNeverLeavesTheLimits) {
  for (const double speed : {0.999, 1.001}) {
    GpuClock clock(36, 1);
    for (int64_t submitted_ns = 0; submitted_ns < 200'000 * kMs; submitted_ns += 16 * kMs) {
      const auto start = static_cast<uint64_t>(static_cast<double>(submitted_ns + kMs) * speed);
      const int64_t seen_ns = submitted_ns + 6 * kMs;
      const auto placed =
          clock.place({start % kWrap, (start + 4 * kMs) % kWrap, submitted_ns, seen_ns});
      ASSERT_TRUE(placed);
      ASSERT_GE(placed->start_ns, submitted_ns);
      ASSERT_LE(placed->end_ns, seen_ns);
      ASSERT_EQ(placed->end_ns - placed->start_ns, 4 * kMs);
    }
  }
}

TEST(GpuClock, MeasuresDriftButNotSleep) {
  const Calibration earlier{kWrap - 500 * kMs, 0, 1};
  const uint64_t mask = tick_mask(36);
  EXPECT_NEAR(measure_ns_per_tick(earlier, {501 * kMs, 1000 * kMs, 1}, mask, 1).value_or(0),
              1 / 1.001, 1e-9);
  EXPECT_FALSE(measure_ns_per_tick(earlier, {100 * kMs, 1000 * kMs, 1}, mask, 1));
}

}  // namespace
}  // namespace framelens::gpu
