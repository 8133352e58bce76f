#include "overlay/frame_panels.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/code_owner.h"
#include "analysis/gpu_doubts.h"
#include "analysis/sample_counts.h"
#include "base/text.h"

namespace framelens::overlay {
namespace {

using analysis::Query;
using analysis::share_of;

constexpr size_t kMostThreads = 6;
constexpr size_t kMostFunctions = 4;
constexpr size_t kDeepestZone = 3;
constexpr size_t kMostSteps = 256;
constexpr double kNarrowestZone = 0.003;
constexpr double kLeastShare = 0.01;

std::string label_of(std::string_view name) { return shorten(printable(name), 120); }

// With its id if an earlier thread has the name too, as those do that the game has not named.
std::string thread_name_of(const model::Capture& capture, uint32_t index) {
  const model::Thread& thread = capture.threads[index];
  const bool is_taken =
      std::ranges::any_of(std::span(capture.threads).first(index), [&](const model::Thread& other) {
        return other.pid == thread.pid && other.name == thread.name && !other.end_ns;
      });
  return label_of(thread.name.empty() || is_taken ? analysis::thread_label(thread) : thread.name);
}

// The busier first, but by name among those that are about as busy, so that rows keep their places.
bool comes_before(const ThreadWork& a, const ThreadWork& b) {
  const auto rank = [](const ThreadWork& work) { return -std::lround(std::sqrt(work.share) * 3); };
  return std::pair(rank(a), a.name) < std::pair(rank(b), b.name);
}

std::string doubt_of(const analysis::GpuDoubts& doubts) {
  if (doubts.reliable() == false) return "unreliable";
  return doubts.reliable().known() ? "" : "untested";
}

// Those of the newest frame that has a successor, since more of the newest may be to come.
GpuSteps milestones_of(const Query& query, uint32_t pid) {
  const model::Capture& capture = query.capture;
  std::vector<const model::GpuMilestone*> recent;
  for (const model::GpuMilestone& marker : capture.gpu.milestones) {
    if (capture.threads[marker.thread].pid == pid &&
        query.selection.time.contains(marker.issued_ns))
      recent.push_back(&marker);
  }
  GpuSteps steps{.are_milestones = true};
  if (recent.empty()) return steps;
  std::map<uint32_t, std::pair<uint64_t, uint64_t>> frames;  // By queue: the newest two.
  for (const model::GpuMilestone* marker : recent) {
    auto& [whole, newest] =
        frames.try_emplace(marker->queue, marker->frame, marker->frame).first->second;
    if (marker->frame != newest) whole = std::exchange(newest, marker->frame);
  }
  analysis::GpuDoubts doubts;
  for (const model::GpuMilestone* marker : recent) {
    if (marker->frame != frames[marker->queue].first || steps.all.size() == kMostSteps) continue;
    GpuStep& step =
        steps.all.emplace_back(GpuStep{.name = label_of(marker->name), .pixels = marker->pixels});
    if ((marker->flags & capture::milestone_flag::kUntimed) != 0) continue;
    step.since_start_ns = marker->since_start_ns;
    step.since_previous_ns = marker->since_previous_ns;
    doubts.add(marker->trust);
  }
  steps.doubt = doubt_of(doubts);
  return steps;
}

// A pass is best known by the innermost label around it.
std::string step_name_of(const model::GpuSpan& span) {
  const std::vector<std::string_view> labels = split(span.labels, capture::kLabelSeparator);
  if (labels.empty() || span.name.starts_with(labels.back())) return label_of(span.name);
  return label_of(fmt::format("{}: {}", labels.back(), span.name));
}

// Each is shown as a milestone at its end would be, less any time in which the GPU was idle.
GpuSteps passes_of(const Query& query, const model::Frame& frame, uint32_t pid) {
  using enum capture::GpuKind;
  const model::Gpu& gpu = query.capture.gpu;
  std::vector<const model::GpuSpan*> work;
  int64_t start_ns = INT64_MAX;
  for (const model::GpuSpan& span : gpu.spans) {
    if (gpu.queues[span.queue].pid != pid || !frame.time.contains(span.submitted_ns)) continue;
    if (!span.has(capture::gpu_flag::kUntimed)) start_ns = std::min(start_ns, span.time.start_ns);
    if (span.kind == kPass || span.kind == kDispatch || span.kind == kTransfer)
      work.push_back(&span);
  }
  std::ranges::stable_sort(work, {}, [](const model::GpuSpan* span) { return span->time.end_ns; });
  GpuSteps steps;
  analysis::GpuDoubts doubts;
  std::map<uint32_t, int64_t> previous_ns;  // By queue.
  for (const model::GpuSpan* span : work) {
    GpuStep& step = steps.all.emplace_back(GpuStep{.name = step_name_of(*span)});
    const uint64_t pixels = span->counts[static_cast<size_t>(capture::GpuCount::kPixels)];
    if (pixels != 0) step.pixels = static_cast<int64_t>(std::min<uint64_t>(pixels - 1, INT64_MAX));
    if (span->has(capture::gpu_flag::kUntimed)) continue;
    const int64_t from_ns = std::exchange(previous_ns[span->queue], span->time.end_ns);
    step.since_start_ns = span->time.end_ns - start_ns;
    step.since_previous_ns = span->time.end_ns - std::max(from_ns, span->time.start_ns);
    doubts.add(span->trust);
  }
  steps.all = longest_steps(std::move(steps.all), kMostSteps);
  steps.doubt = doubt_of(doubts);
  return steps;
}

// Nothing unless the game has zones of its own. The driver's have no place in the source.
std::vector<ThreadWork> zones_of(const model::Capture& capture, const model::Frame& frame) {
  std::map<uint32_t, std::vector<std::pair<model::TimeRange, uint32_t>>> spans;  // With sites.
  const int64_t frame_ns = frame.time.duration_ns();
  bool has_own = false;
  for (const model::Track& track : capture.tracks) {
    if (capture.threads[track.thread].pid != capture.threads[frame.thread].pid) continue;
    for (const model::Lane& lane : track.lanes) {
      for (size_t i = lane.first_from(frame.time.start_ns);
           i < lane.size() && lane[i].time.start_ns < frame.time.end_ns; ++i) {
        const model::Span span = lane[i];
        has_own = has_own || !capture.sites[span.site].file.empty();
        const model::TimeRange part = span.time.clipped_to(frame.time);
        if (share_of(part.duration_ns(), frame_ns) >= kNarrowestZone)
          spans[track.thread].emplace_back(part, span.site);
      }
    }
  }
  std::vector<ThreadWork> found;
  if (!has_own) return found;
  // The game's zones and the driver's are on tracks of their own, and nest in each other.
  for (auto& [thread, list] : spans) {
    std::ranges::stable_sort(list, {}, [](const auto& each) {
      return std::pair(each.first.start_ns, -each.first.end_ns);
    });
    ThreadWork work{.name = thread_name_of(capture, thread)};
    std::vector<int64_t> open_until_ns;
    for (const auto& [time, site] : list) {
      std::erase_if(open_until_ns, [&](int64_t end_ns) { return end_ns <= time.start_ns; });
      if (open_until_ns.empty()) work.share += share_of(time.duration_ns(), frame_ns);
      if (open_until_ns.size() < kDeepestZone) {
        work.zones.push_back({label_of(capture.sites[site].name), open_until_ns.size(),
                              share_of(time.start_ns - frame.time.start_ns, frame_ns),
                              share_of(time.end_ns - frame.time.start_ns, frame_ns),
                              time.duration_ns()});
      }
      open_until_ns.push_back(time.end_ns);
    }
    found.insert(thread == frame.thread ? found.begin() : found.end(), std::move(work));
  }
  const auto others = found.begin() + (spans.contains(frame.thread) ? 1 : 0);
  std::stable_sort(others, found.end(), comes_before);
  return found;
}

// Code without symbols is summed by its library, since addresses tell nothing at a glance.
std::string function_name_of(const model::Profile& profile, uint32_t index) {
  const model::Function& function = profile.functions[index];
  if (analysis::is_nameless(function))
    return label_of(file_name_of(profile.modules[function.module].path));
  return label_of(analysis::short_function_name(function.name));
}

std::vector<ThreadWork> functions_of(const Query& query, model::TimeRange time,
                                     uint32_t frame_thread) {
  const model::Capture& capture = query.capture;
  const double per_sample = share_of(capture.sample_interval_ns().value_or(0), time.duration_ns());
  const analysis::SelectedSamples samples =
      analysis::select_samples(capture.profile, {.time = time});
  std::map<uint32_t, std::map<std::string, double>> shares;  // By thread and function.
  for (const analysis::CodeCount& count :
       analysis::count_code(capture.profile, samples, analysis::SampleGrouping::kThread)) {
    if (count.self == 0 || capture.threads[count.thread].pid != capture.threads[frame_thread].pid)
      continue;
    shares[count.thread][function_name_of(capture.profile, count.code.function)] +=
        static_cast<double>(count.self) * per_sample;
  }
  std::vector<ThreadWork> found;
  for (const auto& [thread, functions] : shares) {
    ThreadWork work{.name = thread_name_of(capture, thread)};
    for (const auto& [name, share] : functions) {
      work.share += share;
      work.functions.push_back({name, share});
    }
    if (work.share < kLeastShare && thread != frame_thread) continue;
    std::ranges::stable_sort(work.functions, std::greater(), &FunctionShare::share);
    work.functions.resize(std::min(work.functions.size(), kMostFunctions));
    while (work.functions.size() > 1 && work.functions.back().share < kLeastShare)
      work.functions.pop_back();
    found.insert(thread == frame_thread ? found.begin() : found.end(), std::move(work));
  }
  const auto others = found.begin() + (shares.contains(frame_thread) ? 1 : 0);
  std::stable_sort(others, found.end(), comes_before);
  return found;
}

}  // namespace

void describe_frames(const Query& query, const analysis::ThreadLoads& loads, Findings& findings) {
  const auto stats = analysis::frame_stats(query);
  if (!stats) return;
  const analysis::Bottleneck bottleneck = analysis::find_bottleneck(query, *stats, loads);
  findings.limit = bottleneck.brief;
  findings.load = join(bottleneck.brief_evidence, ", ");

  // The newest frame for which all is known.
  const auto timed =
      std::find_if(stats->indexes.rbegin(), stats->indexes.rend(),
                   [&](size_t index) { return query.frames[index].gpu_ns.has_value(); });
  const model::Frame& frame =
      query.frames[timed != stats->indexes.rend() ? *timed : stats->indexes.back()];
  const uint32_t pid = query.capture.threads[frame.thread].pid;
  findings.gpu = milestones_of(query, pid);
  if (findings.gpu.all.empty()) findings.gpu = passes_of(query, frame, pid);
  findings.threads = zones_of(query.capture, frame);
  findings.zones_frame_ns = findings.threads.empty() ? 0 : frame.time.duration_ns();
  if (findings.threads.empty()) findings.threads = functions_of(query, stats->time, frame.thread);
  findings.threads.resize(std::min(findings.threads.size(), kMostThreads));
}

}  // namespace framelens::overlay
