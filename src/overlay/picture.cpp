#include "overlay/picture.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "analysis/table.h"
#include "base/text.h"

namespace framelens::overlay {
namespace {

constexpr double kPad = 8;
constexpr double kInner = std::tuple_size_v<decltype(Pace::columns_ns)>;
constexpr double kWidth = kInner + 2 * kPad;
constexpr double kRight = kPad + kInner;
constexpr double kRow = 16;
constexpr double kBaseline = 12;
constexpr double kGap = 6;
constexpr double kPaceHeight = 28 + kRow;
constexpr size_t kMostGpuRows = 10;
constexpr size_t kMostThreadRows = 12;

constexpr Color kGround = 0x14171C;
constexpr Color kWell = 0x20252D;
constexpr Color kRule = 0x343B46;
constexpr Color kGood = 0x4CC38A;
constexpr Color kLate = 0xFFC857;
constexpr Color kBad = 0xFF7A70;
constexpr Color kGpuBar = 0x24476B;
constexpr Color kCpuBar = 0x24543F;
constexpr std::array<Color, 8> kZoneColors{0x2F6FA8, 0x2C7A5B, 0x8A5A22, 0x7451A6,
                                           0x9C4461, 0x24757F, 0x66702A, 0x4C5BB0};
constexpr Pen kPlain{0xECEFF3};
constexpr Pen kSmall{0xECEFF3, 12};
constexpr Pen kFaint{0xA5AEBA, 12};

std::string short_count(int64_t count) {
  const auto value = static_cast<double>(count);
  if (count < 10'000) return std::to_string(count);
  if (value < 999'500) return fmt::format("{:.0f}k", value / 1e3);
  return value < 999.5e6 ? fmt::format("{:.3g}M", value / 1e6)
                         : fmt::format("{:.3g}G", value / 1e9);
}

size_t rows_of(const ThreadWork& thread) {
  size_t rows = thread.functions.size();
  for (const ZoneBar& zone : thread.zones) rows = std::max(rows, zone.depth + 1);
  return rows;
}

class Layout {
 public:
  Layout(Canvas& canvas, const Scene& scene)
      : canvas_(canvas),
        scene_(scene),
        findings_(scene.readout.findings),
        panels_(scene.panels),
        is_full_(scene.is_full) {}

  // Gives the two lists what the others leave of `room`. Returns the most height that it can take.
  double plan(double room) {
    double fixed = kPad + (scene_.notice.empty() ? 0 : kRow + kGap);
    for (const Panel panel : panels_) fixed += fixed_height(panel) + kGap;
    const auto spare = static_cast<size_t>(std::max(room - fixed, 0.0) / kRow);
    const size_t gpu = shows(Panel::kGpu) ? std::min(findings_.gpu.all.size(), kMostGpuRows) : 0;
    size_t threads = 0;
    for (const ThreadWork& thread : findings_.threads)
      threads += rows_of(thread) + (has_zones() ? 0 : 1);
    threads = shows(Panel::kThreads) ? std::min(threads, kMostThreadRows) : 0;
    gpu_rows_ = std::min(gpu, std::max(spare / 2, spare - std::min(spare, threads)));
    thread_rows_ = std::min(threads, spare - gpu_rows_);
    return fixed + static_cast<double>(gpu_rows_ + thread_rows_) * kRow;
  }

  // Returns the height.
  double draw() {
    y_ = kGap;
    if (!scene_.notice.empty()) {
      canvas_.fill(0, 0, kWidth, kRow + kGap, kLate);
      const Pen pen{kGround, 13, true};
      canvas_.write(kPad, kBaseline + kGap / 2 + 1, canvas_.fit(scene_.notice, kInner, pen), pen);
      y_ += kRow + kGap;
    }
    for (const Panel panel : panels_) {
      const double top = y_;
      if (panel == Panel::kPace) draw_pace();
      if (panel == Panel::kGraph) draw_graph();
      if (panel == Panel::kHitch) draw_hitches();
      if (panel == Panel::kGpu) draw_gpu();
      if (panel == Panel::kThreads) draw_threads();
      if (panel == Panel::kCost) draw_cost();
      if (y_ > top) y_ += kGap;
    }
    return y_;
  }

 private:
  bool shows(Panel panel) const { return std::ranges::count(panels_, panel) != 0; }
  bool has_zones() const { return findings_.zones_frame_ns != 0; }
  double graph_height() const { return is_full_ ? 56 : 36; }

  double fixed_height(Panel panel) const {
    if (panel == Panel::kPace) return kPaceHeight;
    if (panel == Panel::kGraph) return graph_height();
    if (panel == Panel::kHitch) return (findings_.worst_hitch && is_full_ ? 5 : 3) * kRow;
    return kRow;
  }

  void rule() { canvas_.fill(kPad, y_ - kGap / 2, kInner, 0, kRule); }

  // A row with one text at each end, of which the left one gives way.
  void row(std::string_view left, const Pen& left_pen, std::string_view right = {},
           const Pen& right_pen = kFaint, double indent = 0) {
    const double taken =
        right.empty() ? 0 : canvas_.write_right(kRight, y_ + kBaseline, right, right_pen) + kGap;
    canvas_.write(kPad + indent, y_ + kBaseline,
                  canvas_.fit(left, kInner - indent - taken, left_pen), left_pen);
    y_ += kRow;
  }

  Color color_for(int64_t frame_ns) const {
    const int64_t budget_ns = scene_.settings.budget_ns;
    // Frames that keep time with the display scatter around the budget.
    if (frame_ns <= budget_ns + budget_ns / 10) return kGood;
    return frame_ns <= 2 * budget_ns + budget_ns / 10 ? kLate : kBad;
  }

  void draw_pace() {
    const std::optional<Pace>& pace = scene_.readout.pace;
    const double baseline = y_ + 22;
    y_ += kPaceHeight - kRow;
    if (!pace) {
      canvas_.write(kPad, baseline, "framelens", {kPlain.color, 20, true});
      return row("waiting for frames", kFaint);
    }
    const Pen large{color_for(pace->frame_ns), 24, true};
    const Pen medium{kPlain.color, 17, true};
    const double number = canvas_.write(kPad, baseline, frame_rate(pace->fps), large);
    canvas_.write(kPad + number + 4, baseline, "FPS", kFaint);
    canvas_.write_right(kPad + 178, baseline, milliseconds(pace->frame_ns), medium);
    canvas_.write(kPad + 182, baseline, "ms", kFaint);
    const double low = canvas_.write_right(kRight, baseline, frame_rate(pace->low_fps), medium);
    canvas_.write_right(kRight - low - 5, baseline, "1% low", kFaint);
    const double limit =
        canvas_.write(kPad, y_ + kBaseline, findings_.limit, {kPlain.color, 13, true});
    canvas_.write_right(kRight, y_ + kBaseline,
                        canvas_.fit(findings_.load, kInner - limit - kGap, kFaint), kFaint);
    y_ += kRow;
  }

  // Twice the budget high, or more for a game that is far over it. Higher frames are cut off.
  void draw_graph() {
    const double height = graph_height();
    const double top = std::exchange(y_, y_ + height);
    canvas_.fill(kPad, top, kInner, height, kWell);
    if (!scene_.readout.pace) return;
    const Pace& pace = *scene_.readout.pace;
    const int64_t budget_ns = scene_.settings.budget_ns;
    int64_t ceiling_ns = 2 * budget_ns;
    while (ceiling_ns / 5 * 4 < pace.median_ns) ceiling_ns *= 2;
    const auto height_of = [&](int64_t time_ns) {
      return height * static_cast<double>(std::min(time_ns, ceiling_ns)) /
             static_cast<double>(ceiling_ns);
    };
    double x = kPad;
    for (const int64_t time_ns : pace.columns_ns) {
      const double bar = std::max(height_of(time_ns), 1.0);
      if (time_ns > 0) canvas_.fill(x, y_ - bar, 1, bar, color_for(time_ns));
      ++x;
    }
    canvas_.fill(kPad, y_ - height_of(budget_ns), kInner, 1, kPlain.color);
    const Pen pen{kFaint.color, 11};
    const std::string legend = fmt::format("budget {}, worst {} ms", milliseconds(budget_ns),
                                           milliseconds(std::ranges::max(pace.columns_ns)));
    canvas_.fill(kPad, top, canvas_.width_of(legend, pen) + 6, 14, kWell);
    canvas_.write(kPad + 3, top + 11, legend, pen);
  }

  void draw_hitch(std::string_view title, const HitchNote& hitch, std::string_view count,
                  size_t lines) {
    constexpr int64_t kFreshNs = 10'000'000'000;
    const Pen pen{scene_.readout.time_ns - hitch.end_ns < kFreshNs ? kBad : kLate, 13, true};
    row(fmt::format("{} {}", title, when_and_how_long(hitch, scene_.readout.time_ns)), pen, count);
    // The name that matters most comes last, so callers give way before the end does.
    std::vector<std::string> wrapped = canvas_.wrap(hitch.cause, kInner, lines + 1, kPlain);
    if (wrapped.size() > lines) wrapped = canvas_.wrap(hitch.brief_cause, kInner, lines, kPlain);
    for (const std::string& line : wrapped) row(line, kPlain);
  }

  void draw_hitches() {
    if (!findings_.last_hitch) return row("No hitch yet", kFaint);
    draw_hitch("Last hitch", *findings_.last_hitch,
               fmt::format("{} in all", format_count(findings_.hitches)), 2);
    if (findings_.worst_hitch && is_full_) draw_hitch("Worst", *findings_.worst_hitch, "", 1);
  }

  void draw_gpu() {
    constexpr double kAt = kRight - 104;
    constexpr double kSince = kRight - 52;
    const GpuSteps& gpu = findings_.gpu;
    if (gpu.all.empty()) {
      rule();
      return row("No GPU work seen", kFaint);
    }
    if (gpu_rows_ == 0) return;
    rule();
    const double title = canvas_.write(kPad, y_ + kBaseline,
                                       gpu.are_milestones ? "Milestones" : "GPU passes", kFaint);
    canvas_.write(kPad + title + kGap, y_ + kBaseline, gpu.doubt, {kLate, 12});
    canvas_.write_right(kAt, y_ + kBaseline, "at ms", kFaint);
    canvas_.write_right(kSince, y_ + kBaseline, "+ms", kFaint);
    row("", kFaint, "pixels");
    const std::vector<GpuStep> steps = longest_steps(gpu.all, gpu_rows_);
    double total_ns = 1;
    for (const GpuStep& step : steps)
      total_ns += static_cast<double>(step.since_previous_ns.value_or(0));
    for (const GpuStep& step : steps) {
      const double share = static_cast<double>(step.since_previous_ns.value_or(0)) / total_ns;
      const double name_width = kAt - kPad - 42;
      if (share > 0) canvas_.fill(kPad, y_ + 1, name_width * share, kRow - 2, kGpuBar);
      const double baseline = y_ + kBaseline;
      canvas_.write(kPad + 2, baseline, canvas_.fit(step.name, name_width, kSmall),
                    step.count == 1 ? kSmall : kFaint);
      if (step.since_start_ns)
        canvas_.write_right(kAt, baseline, milliseconds(*step.since_start_ns), kSmall);
      if (step.since_previous_ns)
        canvas_.write_right(kSince, baseline, milliseconds(*step.since_previous_ns), kSmall);
      row("", kSmall, step.pixels ? short_count(*step.pixels) : "", kSmall);
    }
  }

  void draw_zones(const ThreadWork& thread, size_t rows) {
    constexpr double kNames = 66;
    constexpr double kBars = kInner - kNames;
    canvas_.write(kPad, y_ + kBaseline, canvas_.fit(thread.name, kNames - 2, kSmall), kSmall);
    canvas_.fill(kPad + kNames, y_ + 1, kBars, static_cast<double>(rows) * kRow - 2, kWell);
    for (const ZoneBar& zone : thread.zones) {
      if (zone.depth >= rows) continue;
      const double left = kPad + kNames + zone.from * kBars;
      const double width = (zone.to - zone.from) * kBars;
      const double top = y_ + static_cast<double>(zone.depth) * kRow;
      const Color color = kZoneColors[std::hash<std::string>()(zone.name) % kZoneColors.size()];
      canvas_.fill(left, top + 1, width - (width > 3 ? 1 : 0), kRow - 2, color);
      if (width < 20) continue;
      const Pen pen{kPlain.color, 11};
      const std::string timed = fmt::format("{} {}", zone.name, milliseconds(zone.duration_ns));
      canvas_.write(left + 2, top + kBaseline,
                    canvas_.width_of(timed, pen) <= width - 4
                        ? timed
                        : canvas_.fit(zone.name, width - 4, pen),
                    pen);
    }
    y_ += static_cast<double>(rows) * kRow;
  }

  void draw_functions(const ThreadWork& thread, size_t rows) {
    constexpr double kIndent = 10;
    const auto percent = [](double share) { return fmt::format("{:.0f}%", share * 100); };
    const Pen bold{kPlain.color, 12, true};
    row(thread.name, bold, percent(thread.share), bold);
    for (const FunctionShare& function : std::span(thread.functions).first(rows - 1)) {
      canvas_.fill(kPad + kIndent - 2, y_ + 1, (kInner - kIndent) * std::min(function.share, 1.0),
                   kRow - 2, kCpuBar);
      row(function.name, kSmall, percent(function.share), kSmall, kIndent);
    }
  }

  // Each thread gets its first row before any gets its next.
  void draw_threads() {
    const std::vector<ThreadWork>& threads = findings_.threads;
    if (threads.empty()) {
      rule();
      return row("No zones or samples seen", kFaint);
    }
    const size_t least = has_zones() ? 1 : 2;
    std::vector<size_t> rows(
        std::min(threads.size(), std::max<size_t>(thread_rows_ / (least + 1), 1)), least);
    if (thread_rows_ < least) return;
    for (size_t spare = thread_rows_ - rows.size() * least, before = 0;
         std::exchange(before, spare) != spare;) {
      for (size_t i = 0; i < rows.size() && spare > 0; ++i) {
        if (rows[i] >= rows_of(threads[i]) + least - 1) continue;
        ++rows[i];
        --spare;
      }
      for (; spare >= least && spare == before && rows.size() < threads.size(); spare -= least)
        rows.push_back(least);
    }
    rule();
    if (has_zones()) {
      row("Zones", kFaint, fmt::format("a frame of {} ms", milliseconds(findings_.zones_frame_ns)));
    } else {
      row("Top functions", kFaint, "of a core");
    }
    for (size_t i = 0; i < rows.size(); ++i)
      has_zones() ? draw_zones(threads[i], rows[i]) : draw_functions(threads[i], rows[i]);
  }

  void draw_cost() {
    rule();
    const Pen pen{kFaint.color, 11};
    const std::optional<analysis::OverlayTotal>& cost = scene_.readout.cost;
    if (!cost || cost->frames == 0) return row("Overlay", pen);
    const auto gpu_ns = cost->gpu_per_frame_ns();
    row("Overlay", pen,
        fmt::format("CPU {}, GPU {}, recorder {}",
                    format_duration(cost->game_per_frame_ns().value_or(0)),
                    gpu_ns ? format_duration(*gpu_ns) : "?",
                    format_share(analysis::share_of(cost->recorder_ns, cost->duration_ns))),
        pen);
  }

  Canvas& canvas_;
  const Scene& scene_;
  const Findings& findings_;
  std::span<const Panel> panels_;
  bool is_full_;
  size_t gpu_rows_ = 0;
  size_t thread_rows_ = 0;
  double y_ = 0;
};

}  // namespace

// In quarters: 1 up to 1000 lines, 1.25 at 1080p, 1.5 at 1440p and 2.5 at 4K.
double scale_for(const Settings& settings, int window_width, int window_height) {
  constexpr double kLinesPerQuarter = 228;
  if (settings.scale) return *settings.scale;
  const double wanted =
      std::ceil(std::min(window_width, window_height) / kLinesPerQuarter - 0.4) / 4;
  return window_width < kWidth ? 0.75 : std::clamp(wanted, 1.0, 4.0);
}

Image draw_picture(Canvas& canvas, const Scene& scene, int window_width, int window_height) {
  const double scale = scale_for(scene.settings, window_width, window_height);
  Layout layout(canvas, scene);
  const double margins = std::min(2.0 * scene.settings.margin, 2 * kPad);
  canvas.begin(scale, kWidth, layout.plan(window_height / scale - margins), kGround);
  return canvas.finish(layout.draw());
}

}  // namespace framelens::overlay
