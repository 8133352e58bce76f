#include "overlay/settings.h"

#include <gmock/gmock.h>

namespace framelens::overlay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string complaint_about(std::string_view config) {
  Settings settings;
  const Status status = parse_config(config, "o.conf", settings);
  return status ? "" : status.error().message;
}

TEST(OverlayConfig, SetsEverything) {
  Settings settings;
  ASSERT_TRUE(
      parse_config("; old\n\n  MODE=Compact\nposition = bottom # low\nmargin\t=\t0\nscale = 1.5\n"
                   "panels = gpu, fps,gpu\ncompact_panels = 'hitch'\nbudget = 40 FPS\nrate = 30\n"
                   "font = Noto Sans\ncycle-key = Ctrl+#\nfreeze-key = none\nsave-key = alt+PageUp",
                   "o.conf", settings));
  EXPECT_EQ(
      std::tuple(settings.mode, settings.across, settings.down, settings.margin, settings.scale),
      std::tuple(Mode::kCompact, 1, 2, 0, 1.5));
  EXPECT_THAT(settings.panels, ElementsAre(Panel::kGpu, Panel::kPace));
  EXPECT_THAT(settings.compact_panels, ElementsAre(Panel::kHitch));
  EXPECT_EQ(std::tuple(settings.budget_ns, settings.rate_hz, settings.font),
            std::tuple(25'000'000, 30, "Noto Sans"));
  EXPECT_EQ((std::array{settings.cycle_key, settings.freeze_key, settings.save_key}),
            (std::array{Hotkey{'#', 2}, Hotkey{}, Hotkey{0xFF55, 4}}));
}

TEST(OverlayConfig, AMistakeGetsItsLineAndWhatWouldDo) {
  EXPECT_THAT(complaint_about("\nfps\n"), StartsWith("o.conf:2: 'fps' has no value"));
  EXPECT_THAT(complaint_about("colour = red"),
              HasSubstr("no setting 'colour': choose from mode, position"));
  EXPECT_THAT(complaint_about("panels ="), HasSubstr("at least one panel"));
  EXPECT_THAT(complaint_about("mode = \x1b[2J"), testing::Not(HasSubstr("\x1b")));
  for (const char* line :
       {"scale = 1,5", "scale = nan", "scale = 0", "scale = 5", "rate = 0", "margin = -1",
        "budget = 0", "budget = 11s", "font =", "save-key = shift", "save-key = a+b",
        "save-key = hyper+a", "save-key = F25", "save-key ="}) {
    EXPECT_THAT(complaint_about(line), HasSubstr("': give ")) << line;
  }
}

}  // namespace
}  // namespace framelens::overlay
