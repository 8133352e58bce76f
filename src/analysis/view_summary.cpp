#include "analysis/bottleneck.h"
#include "analysis/frame_stats.h"
#include "analysis/function_totals.h"
#include "analysis/gpu_totals.h"
#include "analysis/hitches/explainer.h"
#include "analysis/hook_status.h"
#include "analysis/inline_weights.h"
#include "analysis/overlay_cost.h"
#include "analysis/sample_counts.h"
#include "analysis/shader_totals.h"
#include "analysis/source_status.h"
#include "analysis/views.h"
#include "analysis/wave_profile.h"
#include "analysis/zone_totals.h"
#include "base/text.h"

namespace framelens::analysis {

namespace {

// With these the whole summary fits 24 lines of 80 columns.
constexpr size_t kTextWidth = 68;
constexpr size_t kHitchGroups = 4;
constexpr size_t kFunctions = 4;
constexpr size_t kZones = 3;
constexpr size_t kPasses = 3;
constexpr size_t kCalls = 4;
constexpr size_t kInlines = 3;
constexpr size_t kShaders = 3;
constexpr size_t kLines = 22;  // The command adds one, and the prompt another.

// Less than this after the last frame is taken for shutting down.
constexpr int64_t kShortestFreezeNs = 750'000'000;

// `before`, the name and `after` on one line; it is the name that gives way.
std::string one_line(std::string_view before, std::string_view name, std::string_view after) {
  const size_t used = display_width(before) + display_width(after);
  const size_t room = std::max<size_t>(kTextWidth - std::min(used, kTextWidth), 20);
  return fmt::format("{}{}{}", before, shorten(printable(name), room), after);
}

class Summary {
 public:
  explicit Summary(const Query& query) : whole_(query), frames_(query), stats_(frame_stats(query)) {
    // Loading would otherwise crowd out what the frames spend their time on. Frames that the
    // selection cuts are taken whole, so that times per frame are right.
    if (stats_) frames_.selection.time = stats_->time;
  }

  Table build() {
    add_capture();
    add_hitches();
    add_frames();
    add_freeze();
    add_functions();
    add_calls();
    add_inlines();
    add_zones();
    add_gpu_work();
    add_shaders();
    if (const auto cost = overlay_total(whole_.capture, whole_.selection.time))
      add("overlay", cost->describe());
    add_gaps();
    shorten_rankings();
    return std::move(table_);
  }

 private:
  void add(std::string_view topic, std::string text) {
    table_.rows.push_back({topic, std::move(text)});
  }

  // The next line of a ranking, which may be left out to make room.
  void add_ranked(std::string_view topic, std::string text) {
    rankings_[topic].push_back(table_.rows.size());
    add(topic, std::move(text));
  }

  void shorten_rankings() {
    size_t lines = 0;
    for (const auto& row : table_.rows) {
      const size_t width = display_width(std::get<std::string>(row[1].value));
      lines += width <= kTextWidth ? 1 : 1 + width / (kTextWidth - 8);  // It breaks at spaces.
    }
    for (; lines > kLines && !rankings_.empty(); --lines) {
      std::vector<size_t>& longest = std::ranges::max_element(rankings_, {}, [](const auto& each) {
                                       return each.second.size();
                                     })->second;
      if (longest.size() == 1) break;
      table_.rows[longest.back()].clear();
      longest.pop_back();
    }
    std::erase_if(table_.rows, [](const auto& row) { return row.empty(); });
  }

  double seconds_at(int64_t time_ns) const {
    return static_cast<double>(time_ns - whole_.capture.time.start_ns) / 1e9;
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
    const model::TimeRange time = frames_.selection.time.clipped_to(capture.time);
    add("selection", fmt::format("{} from {:.3f} s{}", format_duration(time.duration_ns()),
                                 seconds_at(time.start_ns),
                                 request.thread ? ", threads " + *request.thread : ""));
  }

  void add_hitches() {
    if (!stats_) return;
    const SlowFrames slow_frames(whole_.frames, whole_.request.budget_ns);
    const auto count = std::ranges::count_if(slow_frames.hitches(), [&](const SlowFrame& frame) {
      return whole_.selects(whole_.frames[frame.index]);
    });
    if (count == 0) return add("hitches", "none");
    // The driver's zones tell a wait for the GPU from any other.
    if (!whole_.capture.has_spans)
      return add("hitches", fmt::format("{}; the hitches view explains them", format_count(count)));
    const std::vector<HitchGroup> groups = group_hitches(Explainer(whole_).explain_selected());
    for (const HitchGroup& group : std::span(groups).first(std::min(groups.size(), kHitchGroups))) {
      const std::string amount = group.amount() + ": ";
      add_ranked(
          "hitches",
          one_line(amount,
                   group.worst.causes[0].headline_within(kTextWidth - display_width(amount)), ""));
    }
    if (stats_->indexes.size() == 1) {
      const Cause& cause = groups[0].worst.causes[0];
      add("hitches", join(cause.evidence, "; "));
      add("hitches", fmt::format("the whole story: report hitches --frame {}", stats_->worst));
    } else if (groups.size() > 1) {
      add("hitches", fmt::format("{} in all, of {}; see the hitches view", format_count(count),
                                 count_of(std::ssize(groups), "cause")));
    }
  }

  void add_frames() {
    const std::vector<model::Frame>& frames = whole_.frames;
    if (frames.empty() && whole_.capture.is_imported())
      return add("frames", "the imported file has none");
    if (!stats_) {
      add("frames", frames.empty() ? "none: no present, swap or FRAMELENS_FRAME() was seen"
                                   : "none after start-up, so there are no statistics");
      return;
    }
    add("bound", find_bottleneck(whole_, *stats_).sentence());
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

  // A game that hangs has no slow frame to show for it, since the frame never ends.
  void add_freeze() {
    if (whole_.frames.empty()) return;
    const model::Capture& capture = whole_.capture;
    const model::Frame& last = whole_.frames.back();
    const model::TimeRange tail =
        whole_.selection.time.clipped_to({last.time.end_ns, capture.time.end_ns});
    const int64_t worst_ns = stats_ ? whole_.frames[stats_->worst].time.duration_ns() : 0;
    if (tail.duration_ns() < std::max(kShortestFreezeNs, worst_ns)) return;
    std::string zone;
    for (const model::Track& track : capture.tracks) {
      for (const model::Lane& lane : track.lanes) {
        const model::Span span = lane[lane.size() - 1];
        if (track.thread != last.thread || span.finished) break;
        zone = fmt::format(", in zone {}", shorten(printable(capture.sites[span.site].name), 30));
      }
    }
    add("frames",
        fmt::format("none in the last {}{}; see --from {:.3f}", format_duration(tail.duration_ns()),
                    zone, seconds_at(tail.start_ns)));
  }

  void add_functions() {
    const model::Profile& profile = whole_.capture.profile;
    const SelectedSamples samples = select_samples(profile, frames_.selection);
    const std::vector<CodeCount> counts = count_code(profile, samples, SampleGrouping::kFunction);
    for (size_t i = 0; i < std::min(counts.size(), kFunctions) && counts[i].self > 0; ++i) {
      const model::Function& function = profile.functions[counts[i].code.function];
      const std::string_view module = file_name_of(profile.modules[function.module].path);
      add_ranked(
          "functions",
          one_line(fmt::format("{:>6}  ", format_share(share_of(counts[i].self, samples.total))),
                   function.name,
                   function.name.starts_with(module)
                       ? ""
                       : fmt::format(" ({})", shorten(printable(module), 24))));
    }
  }

  void add_calls() {
    const model::Capture& capture = whole_.capture;
    if (!has_hooks(capture)) return;
    if (capture.calls.count == 0) return add("calls", "none: see the sources and unhooked views");
    // Other threads would lead with the functions that they idle in.
    Selection selection = frames_.selection;
    const bool is_one_thread = stats_ && selection.threads.empty();
    if (is_one_thread) {
      selection.threads.resize(capture.threads.size());
      selection.threads[whole_.frames[stats_->worst].thread] = true;
    }
    const std::vector<FunctionTotal> totals = function_totals(capture, selection);
    add("calls", fmt::format("{} in all; {}, less {} a hook",
                             format_count(static_cast<int64_t>(capture.calls.count)),
                             is_one_thread ? "the frame thread's times" : "times",
                             format_duration(hook_cost_ns(capture.calls))));
    for (size_t i = 0; i < std::min(totals.size(), kCalls) && totals[i].self_ns > 0; ++i) {
      add_ranked("calls",
                 one_line(time_taken(totals[i].net_self_ns(), capture.has_spans),
                          capture.calls.functions[totals[i].hook_function].name,
                          fmt::format(" (self time, {})",
                                      count_of(static_cast<int64_t>(totals[i].calls), "call"))));
    }
  }

  void add_inlines() {
    const model::Calls& calls = whole_.capture.calls;
    const std::vector<InlineWeight> weights = inline_weights(whole_.capture, whole_.selection);
    for (size_t i = 0; i < std::min(weights.size(), kInlines); ++i) {
      add_ranked("inlines",
                 one_line("", calls.inlined[weights[i].function].name,
                          fmt::format(" (weight {}, {})",
                                      format_count(static_cast<int64_t>(weights[i].weight)),
                                      count_of(std::ssize(weights[i].places), "place"))));
    }
    const std::string unknown = describe_unknown_inlining(calls);
    if (weights.empty() && !unknown.empty()) add("inlines", unknown);
  }

  void add_zones() {
    const std::vector<ZoneTotal> zones = zone_totals(whole_.capture, frames_.selection);
    for (size_t i = 0; i < std::min(zones.size(), kZones) && zones[i].count > 0; ++i) {
      add_ranked(
          "zones",
          one_line(time_taken(zones[i].self_ns, whole_.capture.has_spans), zones[i].site->name,
                   fmt::format(" (self time, {})", count_of(zones[i].count, "call"))));
    }
  }

  void add_gpu_work() {
    size_t shown = 0;
    for (const GpuTotal& total : gpu_totals(frames_, GpuGrouping::kName)) {
      using enum capture::GpuKind;
      const capture::GpuKind kind = total.kind;
      // The others hold or lie within these, and would show the same time twice.
      if (!total.timed || (kind != kPass && kind != kDispatch && kind != kTransfer)) continue;
      if (shown++ == kPasses) break;
      add_ranked("passes", one_line(time_taken(total.total_ns, true), total.name,
                                    fmt::format(" ({}{})", name_of(kind),
                                                total.reliable() == false ? ", unreliable" : "")));
      gpu_doubts_.add(total.doubts);
    }
    if (is_isolated(whole_.capture.gpu)) {
      add("passes", "isolated: they ran one at a time, which may slow the frames");
    }
  }

  void add_shaders() {
    const ShaderTotals totals = shader_totals(whole_);
    for (size_t i = 0; i < std::min(totals.shaders.size(), kShaders) && totals.shaders[i].time > 0;
         ++i) {
      const ShaderTotal& total = totals.shaders[i];
      add_ranked(
          "shaders",
          one_line(fmt::format("{:>6}  ", format_share(total.time / totals.time)), total.name,
                   fmt::format(" ({}, most at {})", stage_name_of(*total.shader),
                               shorten(printable(total.lines.at(0).place()), 20))));
    }
    if (!totals.shaders.empty())
      add("shaders", "shares are estimates; the counters slow frames and passes");
    for (std::string& line : summarise_waves(whole_, kShaders))
      add_ranked("waves", std::move(line));
  }

  void add_gaps() {
    for (const model::Frame& frame : whole_.frames) {
      if (frame.gpu_ns && whole_.selects(frame)) gpu_doubts_.add(frame.gpu_trust);
    }
    for (const std::string& doubt : gpu_doubts_.in_brief()) add("missing", "gpu: " + doubt);
    std::vector<std::string> off;
    std::vector<std::pair<std::string, std::string>>
        gaps;  // Sources, and what they have in common.
    bool any_lost = false;
    for (const SourceStatus& status : source_statuses(whole_.capture)) {
      if (status.state == "off" && !status.is_off_by_default) off.emplace_back(status.name);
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
  GpuDoubts gpu_doubts_;
  std::map<std::string_view, std::vector<size_t>> rankings_;  // Rows, by topic.
  Table table_{.columns = {{"topic"}, {"text", Style::kProse}}, .has_headings = false};
};

}  // namespace

Table summary_view(const Query& query) { return Summary(query).build(); }

}  // namespace framelens::analysis
