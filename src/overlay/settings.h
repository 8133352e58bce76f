// What the user can choose about the overlay. Flags and the config file set the same things.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "overlay/keys.h"

namespace framelens::overlay {

enum class Mode : uint8_t { kCompact, kFull, kHidden };
inline constexpr std::array<std::string_view, 3> kModeNames{"compact", "full", "hidden"};

enum class Panel : uint8_t { kPace, kGraph, kHitch, kGpu, kThreads, kCost };
inline constexpr std::array<std::string_view, 6> kPanelNames{"fps", "graph",   "hitch",
                                                             "gpu", "threads", "cost"};

struct Settings {
  std::vector<Panel> panels_in(Mode shown) const;
  bool may_show(Panel panel) const;

  Mode mode = Mode::kFull;
  uint8_t across = 0;  // 0 for the left edge, 1 for the middle, 2 for the right edge.
  uint8_t down = 0;
  int margin = 8;               // Before scaling.
  std::optional<double> scale;  // Without it, by the window's size.
  std::vector<Panel> panels{Panel::kPace, Panel::kGraph,   Panel::kHitch,
                            Panel::kGpu,  Panel::kThreads, Panel::kCost};
  std::vector<Panel> compact_panels;  // If empty, the small ones among `panels`.
  int64_t budget_ns = 16'666'667;
  int rate_hz = 5;
  std::string font = "sans-serif";
  Hotkey cycle_key = *parse_hotkey("Shift+F6");
  Hotkey freeze_key = *parse_hotkey("Shift+F7");
  Hotkey save_key = *parse_hotkey("Shift+F8");
};

struct Setting {
  std::string_view name;
  std::string_view value;  // What the value is called in the help.
  std::string_view help;
  Status (*set)(Settings& settings, std::string_view text);  // Its error says what is accepted.
};

std::span<const Setting> all_settings();

// Lines of "name = value". `path` is for messages.
Status parse_config(std::string_view text, std::string_view path, Settings& settings);
// Without a path it is the user's own, which need not exist.
Status read_config(const std::optional<std::string>& path, Settings& settings);
// What no single setting can tell.
Status check(const Settings& settings);

}  // namespace framelens::overlay
