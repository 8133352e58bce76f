// All that the overlay shows, before it is drawn. Text is printable.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/overlay_cost.h"
#include "overlay/settings.h"

namespace framelens::overlay {

struct Pace {
  static constexpr int64_t kColumnNs = 16'000'000;

  double fps = 0;  // Frames over time, in the last second.
  int64_t frame_ns = 0;
  double low_fps = 0;  // Of the last ten seconds, like the next.
  int64_t median_ns = 0;
  int64_t end_ns = 0;
  // The slowest frame of each stretch of time, the newest last. 0 where there was none.
  std::array<int64_t, 344> columns_ns{};
};

struct HitchNote {
  int64_t end_ns;
  int64_t duration_ns;
  int64_t usual_ns;
  std::string cause;
  std::string brief_cause;  // Without the callers.
};

struct GpuStep {
  std::string name;
  std::optional<int64_t> since_start_ns;
  std::optional<int64_t> since_previous_ns;
  std::optional<int64_t> pixels;
  int64_t count = 1;  // Of the steps that it stands for.
};

struct GpuSteps {
  bool are_milestones = false;
  std::string doubt;  // One word, unless the times can be trusted.
  std::vector<GpuStep> all;
};

struct ZoneBar {
  std::string name;
  size_t depth;
  double from;  // Shares of the frame.
  double to;
  int64_t duration_ns;
};

struct FunctionShare {
  std::string name;
  double share;  // Of a core.
};

// Has either zones or functions.
struct ThreadWork {
  std::string name;
  double share = 0;  // Of the frame within zones, or of a core.
  std::vector<ZoneBar> zones;
  std::vector<FunctionShare> functions;
};

// What takes the capture to find out, and so is up to a second or two old.
struct Findings {
  std::string limit;  // "GPU-bound"
  std::string load;   // The evidence for that.
  GpuSteps gpu;
  int64_t zones_frame_ns = 0;  // How long the frame was whose zones the threads have, if any.
  std::vector<ThreadWork> threads;
  int64_t hitches = 0;
  std::optional<HitchNote> last_hitch;
  std::optional<HitchNote> worst_hitch;  // Of the last minute, unless that is the last one.
};

struct Readout {
  int64_t time_ns = 0;
  std::optional<Pace> pace;
  Findings findings;
  std::optional<analysis::OverlayTotal> cost;  // Of the last second.
};

// At most `count` steps, in their order. If there are more, the last one sums up the shortest.
std::vector<GpuStep> longest_steps(std::vector<GpuStep> steps, size_t count);

// Pieces of text that the picture and the status share.
std::string milliseconds(int64_t time_ns);  // 16.7
std::string frame_rate(double fps);         // 59.9
// "108 ms, 3 s ago"
std::string when_and_how_long(const HitchNote& hitch, int64_t now_ns);

// The panels as lines of a topic, a tab and a text.
std::string spell_out(const Readout& readout, std::span<const Panel> panels);

}  // namespace framelens::overlay
