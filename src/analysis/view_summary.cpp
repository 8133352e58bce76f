#include "analysis/bottleneck.h"
#include "analysis/frame_stats.h"
#include "analysis/sample_counts.h"
#include "analysis/source_status.h"
#include "analysis/views.h"
#include "analysis/zone_totals.h"
#include "base/text.h"

namespace framelens::analysis {

namespace {

// With these the whole summary fits 24 lines of 80 columns.
constexpr size_t kTextWidth = 68;
constexpr size_t kFunctions = 4;
constexpr size_t kZones = 3;
constexpr size_t kPasses = 3;

// `before`, the name and `after` on one line; it is the name that gives way.
std::string one_line(std::string_view before, std::string_view name, std::string_view after) {
  const size_t used = display_width(before) + display_width(after);
  const size_t room = std::max<size_t>(kTextWidth - std::min(used, kTextWidth), 20);
  return fmt::format("{}{}{}", before, shorten(printable(name), room), after);
}

class Summary {
 public:
  explicit Summary(const Query& query) : whole_(query), frames_(query), stats_(frame_stats(query)) {
    // Loading would otherwise crowd out what the frames spend their time on.
    if (stats_) frames_.selection.time = frames_.selection.time.clipped_to(stats_->time);
  }

  Table build() {
    add_capture();
    add_frames();
    add_functions();
    add_zones();
    add_gpu_work();
    add_gaps();
    return std::move(table_);
  }

 private:
  void add(std::string_view topic, std::string text) {
    table_.rows.push_back({topic, std::move(text)});
  }

  std::string time_taken(int64_t time_ns, bool within_frames) const {
    if (!stats_ || !within_frames) return fmt::format("{:>7} in all  ", format_duration(time_ns));
    const auto frames = static_cast<int64_t>(stats_->indexes.back() - stats_->indexes.front() + 1);
    return fmt::format("{:>7}/frame  ", format_duration(time_ns / frames));
  }

  void add_capture() {
    const model::Capture& capture = whole_.capture;
    const std::string_view outcome = capture.info_or_empty(capture::info::kOutcome);
    add("capture", one_line("", capture.info_or_empty(capture::info::kCommand),
                            fmt::format(" · {}{}{}", format_duration(capture.time.duration_ns()),
                                        outcome.empty() ? "" : " · ", outcome)));
    const Request& request = whole_.request;
    if (!request.frames && !request.from_ns && !request.to_ns && !request.thread) return;
    const model::TimeRange time = whole_.selection.time.clipped_to(capture.time);
    add("selection", fmt::format("{} from {:.3f} s{}", format_duration(time.duration_ns()),
                                 static_cast<double>(time.start_ns - capture.time.start_ns) / 1e9,
                                 request.thread ? ", threads " + *request.thread : ""));
  }

  void add_frames() {
    const std::vector<model::Frame>& frames = whole_.frames;
    if (!stats_) {
      add("frames", frames.empty() ? "none: no Vulkan present and no FRAMELENS_FRAME() was seen"
                                   : "none after start-up, so there are no statistics");
      return;
    }
    add("bound", describe_bottleneck(whole_, *stats_));
    add("frames", fmt::format("{:.1f} FPS: {} in {}{}", stats_->fps,
                              count_of(static_cast<int64_t>(stats_->indexes.size()), "frame"),
                              format_duration(stats_->time.duration_ns()),
                              whole_.selects(frames[0])
                                  ? fmt::format(", after {} of start-up",
                                                format_duration(frames[0].time.duration_ns()))
                                  : ""));
    add("frame time",
        fmt::format("median {}, p99 {}, 1% low {:.1f} FPS", format_duration(stats_->median_ns),
                    format_duration(stats_->p99_ns), stats_->low_fps));
    if (stats_->indexes.size() < 2) return;
    const std::string worst =
        fmt::format(" worst {} (frame {})",
                    format_duration(frames[stats_->worst].time.duration_ns()), stats_->worst);
    add("frame time", sparkline(whole_, *stats_, kTextWidth - display_width(worst)) + worst);
  }

  void add_functions() {
    const model::Profile& profile = whole_.capture.profile;
    const SelectedSamples samples = select_samples(profile, frames_.selection);
    const std::vector<CodeCount> counts = count_code(profile, samples, SampleGrouping::kFunction);
    for (size_t i = 0; i < std::min(counts.size(), kFunctions) && counts[i].self > 0; ++i) {
      const model::Function& function = profile.functions[counts[i].code.function];
      const std::string_view module = file_name_of(profile.modules[function.module].path);
      add("functions",
          one_line(fmt::format("{:>6}  ", format_share(share_of(counts[i].self, samples.total))),
                   function.name,
                   function.name.starts_with(module)
                       ? ""
                       : fmt::format(" ({})", shorten(printable(module), 24))));
    }
  }

  void add_zones() {
    const std::vector<ZoneTotal> zones = zone_totals(whole_.capture, frames_.selection);
    for (size_t i = 0; i < std::min(zones.size(), kZones) && zones[i].count > 0; ++i) {
      add("zones",
          one_line(time_taken(zones[i].self_ns, whole_.capture.has_spans), zones[i].site->name,
                   fmt::format(" (self time, {})", count_of(zones[i].count, "call"))));
    }
  }

  void add_gpu_work() {
    const Table gpu = gpu_view(frames_);
    size_t shown = 0;
    for (size_t row = 0; row < gpu.rows.size() && shown < kPasses; ++row) {
      const auto& kind = std::get<std::string>(gpu.at(row, "kind").value);
      if (kind == "submit") continue;
      ++shown;
      add("passes", one_line(time_taken(std::get<int64_t>(gpu.at(row, "total_ns").value), true),
                             std::get<std::string>(gpu.at(row, "name").value),
                             fmt::format(" ({}{})", kind,
                                         gpu.at(row, "reliable") == false ? ", unreliable" : "")));
      doubtful_gpu_ = doubtful_gpu_ || gpu.at(row, "reliable") == false;
    }
  }

  void add_gaps() {
    if (doubtful_gpu_)
      add("missing", "gpu: a software driver blurs times between passes; record on a GPU");
    std::vector<std::string> off;
    std::vector<std::pair<std::string, std::string>>
        gaps;  // Sources, and what they have in common.
    bool any_lost = false;
    for (const SourceStatus& status : source_statuses(whole_.capture)) {
      if (status.state == "off") off.emplace_back(status.name);
      if (status.warnings.empty()) continue;
      const std::string text =
          (status.state == "unavailable" ? "unavailable: " : "") + join(status.warnings, "; ");
      if (status.lost > 0) {
        add("lost", fmt::format("{}: {}", status.name, text));
        any_lost = true;
      } else if (!gaps.empty() && gaps.back().second == text) {
        gaps.back().first += fmt::format(", {}", status.name);
      } else {
        gaps.emplace_back(status.name, text);
      }
    }
    for (const auto& [sources, text] : gaps) add("missing", fmt::format("{}: {}", sources, text));
    if (!off.empty()) add("missing", "turned off: " + join(off, ", "));
    if (!any_lost && whole_.capture.problems.empty()) add("lost", "nothing");
  }

  const Query& whole_;
  Query frames_;  // The same, without what comes before and after the frames.
  std::optional<FrameStats> stats_;
  bool doubtful_gpu_ = false;
  Table table_{.columns = {{"topic"}, {"text", Style::kProse}}, .has_headings = false};
};

}  // namespace

Table summary_view(const Query& query) { return Summary(query).build(); }

}  // namespace framelens::analysis
