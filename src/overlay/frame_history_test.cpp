#include "overlay/frame_history.h"

#include <gmock/gmock.h>

#include "base/clock.h"

namespace framelens::overlay {
namespace {

using capture::FrameOrigin;

constexpr Series kPresents{7, FrameOrigin::kVulkanPresent, 0};

struct Feed {
  Feed() { history.follow(7); }
  void add(int count, int64_t duration_ns, const Series& series = kPresents) {
    for (int i = 0; i < count; ++i) history.add(series, time_ns += duration_ns, duration_ns);
  }
  Pace pace() { return history.pace(7).value_or(Pace()); }
  Series main() { return history.since(0, 0).value_or(FrameHistory::Frames()).series; }

  FrameHistory history;
  int64_t time_ns = 1000 * Pace::kColumnNs;
};

TEST(FrameHistory, HasNoPaceWithoutFrames) { EXPECT_FALSE(FrameHistory().pace(7)); }

TEST(FrameHistory, CountsFramesOverTimeRatherThanAveragingRates) {
  Feed feed;
  for (int i = 0; i < 50; ++i) {
    feed.add(1, 2 * kMillisecond);
    feed.add(1, 18 * kMillisecond);
  }
  EXPECT_DOUBLE_EQ(feed.pace().fps, 100);
  EXPECT_EQ(feed.pace().frame_ns, 10 * kMillisecond);
}

TEST(FrameHistory, TheLowIsOfTheSlowestHundredthOfTenSeconds) {
  Feed feed;
  feed.add(1, 60 * kMillisecond);
  feed.add(1, 40 * kMillisecond);
  feed.add(198, 10 * kMillisecond);
  EXPECT_DOUBLE_EQ(feed.pace().low_fps, 20);
  feed.add(1000, 10 * kMillisecond);
  EXPECT_DOUBLE_EQ(feed.pace().low_fps, 100);
}

TEST(FrameHistory, OneSlowFrameShowsAmongThousandsOfFastOnes) {
  Feed feed;
  feed.add(30'000, 200 * kMicrosecond);
  feed.add(1, 3 * kMillisecond);
  feed.add(5'000, 200 * kMicrosecond);
  const Pace pace = feed.pace();
  EXPECT_EQ(std::ranges::count(pace.columns_ns, 3 * kMillisecond), 1);
  EXPECT_EQ(std::ranges::count(pace.columns_ns, 200 * kMicrosecond),
            std::ssize(pace.columns_ns) - 1);
}

TEST(FrameHistory, ALongFrameIsAsWideAsItLasted) {
  Feed feed;
  feed.add(10, Pace::kColumnNs);
  feed.add(1, 20 * Pace::kColumnNs);
  feed.add(5, Pace::kColumnNs);
  const Pace pace = feed.pace();
  EXPECT_EQ(std::ranges::count(pace.columns_ns, 20 * Pace::kColumnNs), 20);
  EXPECT_EQ(pace.columns_ns[pace.columns_ns.size() - 6], 20 * Pace::kColumnNs);
  EXPECT_EQ(pace.columns_ns.front(), 0);
  EXPECT_EQ(pace.median_ns, Pace::kColumnNs);
}

TEST(FrameHistory, KeepsProcessesApartAndPrefersAGamesMarks) {
  constexpr Series kGame{8, FrameOrigin::kVulkanPresent, 0};
  constexpr Series kMarks{8, FrameOrigin::kSdk, 0};
  Feed feed;
  feed.add(100, 30 * kMillisecond, kGame);
  feed.add(5000, kMillisecond);
  feed.history.follow(8);
  EXPECT_EQ(feed.main(), kGame);
  EXPECT_EQ(feed.pace().frame_ns, kMillisecond);
  for (int i = 0; i < 100; ++i) {
    feed.history.add(kMarks, feed.time_ns, 30 * kMillisecond);
    feed.add(1, 30 * kMillisecond, kGame);
  }
  EXPECT_EQ(feed.main(), kMarks);
}

TEST(FrameHistory, TwoWindowsOfOneRateDoNotTakeTurns) {
  constexpr Series kOther{7, FrameOrigin::kVulkanPresent, 1};
  Feed feed;
  feed.add(100, 10 * kMillisecond);
  for (int i = 0; i < 400; ++i) {
    feed.history.add(kOther, feed.time_ns + 1, 10 * kMillisecond);
    ASSERT_EQ(feed.main(), kPresents);
    feed.add(1, 10 * kMillisecond);
  }
}

}  // namespace
}  // namespace framelens::overlay
