// Views of captures that are written by the test, so that every number has one right answer.
#include "analysis/views.h"

#include <gmock/gmock.h>

#include "analysis/frame_stats.h"
#include "analysis/render.h"
#include "capture/test_capture.h"

namespace framelens::analysis {
namespace {

using namespace capture;
using testing::HasSubstr;

constexpr int64_t kMs = 1'000'000;
constexpr uint32_t kPid = 10;

class Views : public testing::Test {
 protected:
  Views() { file.add(InfoRow{info::kStartNs, "0"}); }

  void frames(const std::vector<int64_t>& durations_ms) {
    for (const int64_t duration_ms : durations_ms) {
      now_ns += duration_ms * kMs;
      file.add(FrameRow{now_ns, kPid, kPid, FrameOrigin::kVulkanPresent, 0, sequence++});
    }
  }
  void submit(int64_t at_ms, int64_t start_ms, int64_t length_ms) {
    const auto id = static_cast<uint64_t>(at_ms);
    file.add(GpuSubmitRow{at_ms * kMs, kPid, kPid, 0, id});
    if (length_ms == 0) return;
    file.add(GpuSpanRow{start_ms * kMs, static_cast<uint64_t>(length_ms * kMs), kPid, 0, id,
                        GpuKind::kSubmit, "queue"});
  }
  // The frame thread runs for the first part of each of 10 frames of 10 ms, after 10 of start-up.
  void paced_game(int64_t cpu_ms, int64_t gpu_start_ms, int64_t gpu_ms) {
    file.add(SourceRow{source::kSwitches, SourceState::kOn});
    frames(std::vector<int64_t>(11, 10));
    for (int64_t ms = 10; ms < 110; ms += 10) {
      file.add(SwitchRow{ms * kMs, kPid, kPid, 0, ThreadState::kRunning},
               SwitchRow{(ms + cpu_ms) * kMs, kPid, kPid, 0, ThreadState::kBlocked});
      submit(ms, ms + gpu_start_ms, gpu_ms);
    }
  }
  void zone_events(std::initializer_list<std::pair<uint32_t, int64_t>> events) {
    for (const auto& [site, time_ns] : events) file.span_event(track, site, time_ns);
  }
  void define_zones() {
    file.add(SiteRow{1, "a"}, SiteRow{2, "b"}, SiteRow{3, "a", "elsewhere"},
             TrackRow{1, kPid, kPid});
  }

  Query query(const Request& request = {}) {
    if (!loaded) loaded = std::move(*model::load(file.close(now_ns)));
    return *Query::resolve(*loaded, request);
  }
  Table view(std::string_view name, const Request& request = {}) {
    return run_view(*find_view(name), query(request));
  }
  // The named columns, as "1 2, 3 4".
  std::string cells(std::string_view name, const std::vector<std::string_view>& columns,
                    const Request& request = {}) {
    const Table table = view(name, request);
    std::string text;
    for (size_t row = 0; row < table.rows.size(); ++row) {
      for (const std::string_view column : columns) {
        const std::string csv = render_csv({.rows = {{table.at(row, column)}}});
        text += csv.size() > 2 ? csv.substr(1, csv.size() - 2) : "null";
        text += column == columns.back() ? (row + 1 < table.rows.size() ? ", " : "") : " ";
      }
    }
    return text;
  }
  std::string summary() { return render_text(view("summary"), 1000); }

  TestCapture file;
  SpanTrack track{.id = 1};
  int64_t now_ns = 0;
  uint64_t sequence = 0;
  std::optional<model::Capture> loaded;
};

TEST_F(Views, FpsIsFramesOverTimeWithoutStartUp) {
  std::vector<int64_t> durations(201, 10);
  durations[0] = 5000;
  durations[50] = 100;
  durations[60] = 60;
  durations[70] = 30;
  frames(durations);
  const FrameStats stats = *frame_stats(query());
  EXPECT_DOUBLE_EQ(stats.fps, 200 / 2.16);
  EXPECT_EQ(stats.median_ns, 10 * kMs);
  EXPECT_EQ(stats.p99_ns, 30 * kMs);
  EXPECT_DOUBLE_EQ(stats.low_fps, 12.5);
  EXPECT_EQ(stats.worst, 50U);
  EXPECT_EQ(sparkline(query(), stats, 10), "▁▁█▃▁▁▁▁▁▁");
}

TEST_F(Views, LostFramesDoNotPassForOneSlowFrame) {
  frames({1, 1});
  sequence += 3;
  frames({4, 1});
  EXPECT_EQ(cells("frames", {"index", "duration_ns"}), "0 1000000, 1 1000000, 2 null, 3 1000000");
  EXPECT_DOUBLE_EQ(frame_stats(query())->fps, 1000);
}

TEST_F(Views, AnExecIsNotASlowFrame) {
  frames({1, 1});
  sequence = 0;
  frames({700, 1});
  EXPECT_DOUBLE_EQ(frame_stats(query())->fps, 1000);
}

TEST_F(Views, AFreezeIsReportedWithItsZone) {
  define_zones();
  frames({10, 10, 10});
  zone_events({{1, 0}, {2, now_ns}});
  now_ns += 3000 * kMs;
  EXPECT_THAT(summary(), HasSubstr("none in the last 3.00 s, in zone b; see --from 0.030"));
}

TEST_F(Views, TimesPerFrameHoldWhenTheSelectionCutsFrames) {
  define_zones();
  frames({10, 10, 10});
  zone_events({{1, 10 * kMs}, {0, 11 * kMs}, {1, 20 * kMs}, {0, 21 * kMs}});
  EXPECT_THAT(render_text(view("summary", {.from_ns = 15 * kMs, .to_ns = 25 * kMs}), 1000),
              HasSubstr("1.00 ms/frame  a"));
}

TEST_F(Views, SamplesThatMissMostOfTheCpuTimeSaySo) {
  file.add(InfoRow{info::kSampleIntervalNs, "100000"});
  paced_game(4, 0, 1);
  for (int i = 0; i < 100; ++i) file.add(SampleRow{.pid = kPid, .tid = kPid});
  EXPECT_THAT(summary(), HasSubstr("they cover only 25.0% of the CPU time"));
}

TEST_F(Views, AGameWithMarksAndPresentsCountsEachFrameOnce) {
  frames({1, 1, 1});
  for (uint64_t i = 0; i < 2; ++i) {
    file.add(FrameRow{static_cast<int64_t>(i + 5), kPid, kPid, FrameOrigin::kSdk, 0, i});
  }
  EXPECT_EQ(cells("frames", {"duration_ns"}), "5, 1");
  EXPECT_EQ(view("frames", {.series = 1}).rows.size(), 3U);
}

TEST_F(Views, GpuTimeGoesToTheFrameThatSubmittedItAndOverlapCountsOnce) {
  frames({10, 10, 10, 10});
  submit(12, 25, 4);
  submit(13, 27, 4);
  submit(31, 32, 1);
  submit(32, 0, 0);
  EXPECT_EQ(cells("frames", {"gpu_ns"}), "0, 6000000, 0, null");
  EXPECT_EQ(cells("gpu", {"count", "total_ns", "pixels"}, {.frames = {{1, 1}}}), "2 8000000 null");
  EXPECT_THAT(summary(), HasSubstr("no time came back for 1 of 4 submits"));
}

TEST_F(Views, AQueueThatCannotBeTimedDoesNotHideTheOthers) {
  frames({10, 10});
  submit(12, 13, 4);
  file.add(GpuSubmitRow{11 * kMs, kPid, kPid, 1, 99});
  EXPECT_EQ(cells("frames", {"gpu_ns"}), "0, 4000000");
  EXPECT_THAT(summary(), HasSubstr("no time came back for 1 of 2 submits"));
}

TEST_F(Views, GpuBound) {
  paced_game(2, 0, 10);
  EXPECT_THAT(summary(), HasSubstr(" GPU-bound: GPU busy 100%, frame thread busy 20%"));
}

TEST_F(Views, CpuBound) {
  paced_game(9, 0, 3);
  EXPECT_THAT(summary(), HasSubstr(" CPU-bound: GPU busy 30%, frame thread busy 90%"));
}

TEST_F(Views, TakingTurns) {
  paced_game(4, 4, 6);
  EXPECT_THAT(summary(), HasSubstr("mostly GPU-bound, with CPU and GPU taking turns"));
}

TEST_F(Views, Vsync) {
  paced_game(4, 0, 6);
  EXPECT_THAT(summary(), HasSubstr("neither CPU- nor GPU-bound"));
  EXPECT_EQ(cells("threads", {"running_ns", "blocked_ns", "blocks"}, {.frames = {{1, 2}}}),
            "8000000 12000000 2");
}

TEST_F(Views, ZonesHaveSelfTimeCountRecursionOnceAndClipToTheSelection) {
  define_zones();
  zone_events({{1, 100}, {2, 110}, {3, 120}, {0, 150}, {0, 160}, {0, 200}, {2, 200}, {0, 200}});
  const std::vector<std::string_view> columns{"name", "count", "total_ns", "self_ns"};
  EXPECT_EQ(cells("zones", columns), "a 2 100 80, b 2 50 20");
  EXPECT_EQ(cells("zones", columns, {.from_ns = 150, .to_ns = 170}), "a 1 20 10, b 1 10 10");
}

TEST_F(Views, ZonesMayLastForHours) {
  define_zones();
  zone_events({{1, 0}, {0, 36'000'000 * kMs}});
  EXPECT_EQ(cells("zones", {"total_ns"}), "36000000000000");
}

TEST_F(Views, AnEndAfterALostChunkDoesNotCloseAnOlderZone) {
  define_zones();
  zone_events({{1, 100}});
  file.batch.flush();
  track.last_ns = 500;  // The lost chunk ended "a" and began another zone.
  zone_events({{2, 600}, {0, 650}, {0, 700}, {2, 800}, {0, 810}});
  EXPECT_EQ(cells("zones", {"name", "count", "unfinished", "total_ns"}), "b 2 0 60, a 0 1 null");
}

TEST_F(Views, SamplesCountRecursionOnceAndKeepInlinedCodeWithItsHost) {
  file.add(ModuleRow{1, "/games/game"}, FileRow{1, "a.c"}, FunctionRow{1, 1, "main"},
           FunctionRow{2, 1, "walk"}, FunctionRow{3, 1, "step"}, LocationRow{1, 1, 1},
           LocationRow{2, 1, 2}, LocationRow{3, 1, 0x30}, StackRow{1, 1, 1}, StackRow{2, 1, 2},
           StackRow{3, 1, 2}, StackRow{4, 4, 3}, SymbolRow{1, 0, 1, 1, 5}, SymbolRow{2, 0, 3, 1, 7},
           SymbolRow{2, 1, 2, 1, 9});
  for (const uint32_t stack : {3, 3, 2, 1})
    file.add(SampleRow{.pid = kPid, .tid = kPid, .stack = stack});
  file.add(SampleRow{.pid = kPid, .tid = kPid, .stack = 4, .stack_end = StackEnd::kOutOfStack});

  EXPECT_EQ(cells("samples", {"function", "self_samples", "total_samples", "innermost_samples"}),
            "walk 3 3 0, main 1 4 1, game+0x30 1 1 1, step 0 3 3");
  EXPECT_EQ(
      cells("samples", {"line", "self_samples"}, {.top = 2, .grouping = SampleGrouping::kLine}),
      "7 3, 5 1");
  EXPECT_EQ(
      cells("samples", {"depth", "function", "total_samples"},
            {.grouping = SampleGrouping::kTopDown}),
      "0 main 4, 1 walk 3, 2 step 3, 3 walk 2, 4 step 2, 0 [incomplete stack] 1, 1 game+0x30 1");
  EXPECT_EQ(
      cells("samples", {"depth", "function"}, {.top = 3, .grouping = SampleGrouping::kBottomUp}),
      "0 step, 1 walk, 2 step");
  EXPECT_THAT(summary(), HasSubstr("80.0% of stacks are complete"));
}

TEST_F(Views, EveryViewCopesWithAnEmptyCapture) {
  for (const View& each : all_views()) {
    EXPECT_THAT(render_json(view(each.name)), HasSubstr(each.name));
  }
}

}  // namespace
}  // namespace framelens::analysis
