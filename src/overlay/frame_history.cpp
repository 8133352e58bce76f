#include "overlay/frame_history.h"

#include <algorithm>

#include "analysis/frame_stats.h"
#include "base/clock.h"

namespace framelens::overlay {
namespace {

constexpr int64_t kRateWindowNs = kSecond;
constexpr int64_t kLowWindowNs = 10 * kSecond;
constexpr int64_t kChoiceWindowNs = 2 * kSecond;
constexpr size_t kFewestKeptFrames = 256;
constexpr size_t kMostKeptFrames = 1 << 18;
constexpr size_t kMostSeries = 64;

using Times = std::deque<model::TimeRange>;

Times::const_iterator first_after(const Times& frames, int64_t time_ns) {
  return std::ranges::upper_bound(frames, time_ns, {}, &model::TimeRange::end_ns);
}

// A game's own marks win over the presents that they go with, and swaps over Zink's presents.
double weight_of(capture::FrameOrigin origin) {
  if (origin == capture::FrameOrigin::kSdk) return 2.25;
  return origin == capture::FrameOrigin::kGlSwap ? 1.5 : 1;
}

}  // namespace

void FrameHistory::add(const Series& series, int64_t end_ns, int64_t duration_ns) {
  const std::lock_guard lock(mutex_);
  if (all_.size() >= kMostSeries && !all_.contains(series)) {
    all_.erase(std::ranges::min_element(
        all_, {}, [](const auto& each) { return each.second.frames.back().end_ns; }));
  }
  Times& frames = all_[series].frames;
  // Threads that mark frames at once may stamp them out of order.
  if (!frames.empty()) end_ns = std::max(end_ns, frames.back().end_ns);
  frames.push_back({end_ns - std::max<int64_t>(duration_ns, 0), end_ns});
  while (frames.size() > kMostKeptFrames ||
         (frames.size() > kFewestKeptFrames && frames.front().end_ns < end_ns - kLowWindowNs)) {
    frames.pop_front();
  }
}

// The present one has a lead, so that two windows of one rate do not take turns.
const FrameHistory::Entry* FrameHistory::choose(uint32_t pid) {
  constexpr double kLead = 1.25;
  const auto first = all_.lower_bound({pid, {}, 0});
  const auto end = all_.lower_bound({pid + 1, {}, 0});
  if (first == end) return nullptr;
  int64_t latest_ns = 0;
  for (const Entry& each : std::ranges::subrange(first, end))
    latest_ns = std::max(latest_ns, each.second.frames.back().end_ns);
  const auto best = std::ranges::max_element(first, end, {}, [&](const Entry& each) {
    const Times& frames = each.second.frames;
    const auto count = frames.end() - first_after(frames, latest_ns - kChoiceWindowNs);
    return static_cast<double>(count) * weight_of(std::get<1>(each.first)) *
           (each.second.is_chosen ? kLead : 1);
  });
  for (Entry& each : std::ranges::subrange(first, end)) each.second.is_chosen = &each == &*best;
  return &*best;
}

std::optional<Pace> FrameHistory::pace(uint32_t pid) {
  std::unique_lock lock(mutex_);
  const Entry* chosen = choose(pid);
  if (chosen == nullptr) return std::nullopt;
  const Times* frames = &chosen->second.frames;
  const int64_t end_ns = frames->back().end_ns;
  const std::vector<model::TimeRange> recent(first_after(*frames, end_ns - kLowWindowNs),
                                             frames->end());
  lock.unlock();

  Pace pace;
  std::vector<int64_t> durations_ns;
  int64_t count = 0;
  int64_t total_ns = 0;
  // Columns keep their times from one picture to the next, so that the graph moves as a whole.
  const int64_t first_column = end_ns / Pace::kColumnNs + 1 - std::ssize(pace.columns_ns);
  for (const model::TimeRange frame : recent) {
    durations_ns.push_back(frame.duration_ns());
    if (frame.end_ns > end_ns - kRateWindowNs) {
      ++count;
      total_ns += frame.duration_ns();
    }
    const int64_t last = frame.end_ns / Pace::kColumnNs - first_column;
    const int64_t first = std::min(frame.start_ns / Pace::kColumnNs - first_column + 1, last);
    for (int64_t column = std::max<int64_t>(first, 0); column <= last; ++column)
      pace.columns_ns[column] = std::max(pace.columns_ns[column], frame.duration_ns());
  }
  pace.fps = total_ns > 0 ? 1e9 * static_cast<double>(count) / static_cast<double>(total_ns) : 0;
  pace.frame_ns = total_ns / std::max<int64_t>(count, 1);
  pace.low_fps = analysis::low_fps_of(durations_ns);
  std::ranges::nth_element(durations_ns, durations_ns.begin() + (std::ssize(durations_ns) - 1) / 2);
  pace.median_ns = durations_ns[(durations_ns.size() - 1) / 2];
  pace.end_ns = end_ns;
  return pace;
}

std::optional<FrameHistory::Frames> FrameHistory::since(int64_t from_ns, size_t earlier) {
  const std::lock_guard lock(mutex_);
  const Entry* chosen = choose(followed_);
  if (chosen == nullptr) return std::nullopt;
  const Times* frames = &chosen->second.frames;
  auto next = first_after(*frames, from_ns);
  next -= std::min(next - frames->begin(), static_cast<ptrdiff_t>(earlier));
  Frames found{chosen->first, {{.time = {0, 0}}}};
  for (; next != frames->end(); ++next) found.all.push_back({.time = *next});
  return found;
}

}  // namespace framelens::overlay
