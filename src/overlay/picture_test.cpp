#include "overlay/picture.h"

#include <gmock/gmock.h>

#include "base/text.h"

namespace framelens::overlay {
namespace {

Readout crowded_readout(const std::string& name, bool has_zones) {
  Readout readout{.pace = Pace{60, 16'000'000, 40}, .cost = analysis::OverlayTotal()};
  readout.pace->columns_ns.fill(16'000'000);
  Findings& findings = readout.findings;
  findings.last_hitch = findings.worst_hitch = HitchNote{0, 80'000'000, 16'000'000, name, name};
  findings.gpu.all.assign(40, {name, 1, 1, 1});
  findings.zones_frame_ns = has_zones ? 16'000'000 : 0;
  ThreadWork thread{name};
  for (size_t i = 0; i < 3; ++i) {
    if (has_zones) thread.zones.push_back({name, i, 0, 1, 1});
    if (!has_zones) thread.functions.push_back({name, 0.3});
  }
  findings.threads.assign(6, thread);
  return readout;
}

std::vector<uint32_t> pixels_of(const Readout& readout) {
  const Settings settings;
  Canvas canvas(settings.font);
  const Image image = draw_picture(canvas, {readout, settings, settings.panels, true}, 1280, 800);
  return {image.pixels.begin(), image.pixels.begin() + ptrdiff_t{image.width} * image.height};
}

TEST(Picture, GrowsWithTheWindowFromAHandheldTo4K) {
  const Settings settings;
  EXPECT_EQ(scale_for(settings, 1280, 800), 1);
  EXPECT_EQ(scale_for(settings, 1920, 1080), 1.25);
  EXPECT_EQ(scale_for(settings, 1080, 1920), 1.25);
  EXPECT_EQ(scale_for(settings, 3440, 1440), 1.5);
  EXPECT_EQ(scale_for(settings, 3840, 2160), 2.5);
}

TEST(Picture, GivesUpRowsToFitALowWindowAndIsNeverCutOff) {
  const Settings settings;
  Canvas canvas(settings.font);
  for (const bool has_zones : {false, true}) {
    const Readout readout = crowded_readout(std::string(300, 'x'), has_zones);
    for (int height = 340; height <= 800; height += 7) {
      const Image image =
          draw_picture(canvas, {readout, settings, settings.panels, true, "Frozen"}, 1280, height);
      EXPECT_LE(image.height, height - 2 * settings.margin);
      EXPECT_GT(image.height, std::min(height - 110, 600)) << height;
      EXPECT_THAT(image.row(image.height - 2), testing::Each(0xFF14171C)) << height;
    }
  }
}

TEST(Picture, NoNameStopsTheDrawingOrLeavesItsColumn) {
  const std::vector<uint32_t> plain = pixels_of(crowded_readout("a", false));
  const auto last_rows = [](const std::vector<uint32_t>& pixels) {
    return std::vector(pixels.end() - ptrdiff_t{360} * 20, pixels.end());
  };
  for (const std::string name : {"\uFFFE\uFDD0\U0010FFFF", "\xFF\n%s{}", "日本語 e\u0301", ""}) {
    EXPECT_TRUE(last_rows(pixels_of(crowded_readout(printable(name), false))) == last_rows(plain))
        << name;
  }
  const std::vector<uint32_t> wide = pixels_of(crowded_readout(std::string(120, 'W'), false));
  for (size_t at = 355; at < wide.size(); at += 360) ASSERT_EQ(wide[at], 0xFF14171C) << at / 360;
}

TEST(Picture, TheShortestGpuStepsAreSummedUp) {
  std::vector<GpuStep> steps;
  for (const int64_t time_ns : {5, 1, 9, 2, 3})
    steps.push_back({std::to_string(time_ns), 0, time_ns, 10});
  const std::vector<GpuStep> kept = longest_steps(longest_steps(steps, 4), 3);
  ASSERT_EQ(kept.size(), 3);
  EXPECT_EQ(kept[0].name + kept[1].name + kept[2].name, "593 shorter");
  EXPECT_FALSE(kept[2].since_start_ns);
  EXPECT_EQ(kept[2].since_previous_ns, 6);
  EXPECT_EQ(kept[2].pixels, 30);
}

}  // namespace
}  // namespace framelens::overlay
