#include "analysis/frame_stats.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "analysis/table.h"

namespace framelens::analysis {
namespace {

double frames_over_time(std::span<const int64_t> durations_ns) {
  const int64_t total_ns = std::accumulate(durations_ns.begin(), durations_ns.end(), int64_t{0});
  return 1e9 * share_of(static_cast<int64_t>(durations_ns.size()), total_ns);
}

}  // namespace

double low_fps_of(std::span<int64_t> durations_ns) {
  const std::span<int64_t> slowest = durations_ns.last((durations_ns.size() + 99) / 100);
  std::ranges::nth_element(durations_ns, slowest.begin());
  return frames_over_time(slowest);
}

std::optional<FrameStats> frame_stats(const Query& query) {
  FrameStats stats{};
  std::vector<int64_t> durations;
  for (size_t index = 1; index < query.frames.size(); ++index) {
    const model::Frame& frame = query.frames[index];
    if (frame.follows_loss || !query.selects(frame)) continue;
    stats.indexes.push_back(index);
    durations.push_back(frame.time.duration_ns());
  }
  if (durations.empty()) return std::nullopt;

  stats.time = {query.frames[stats.indexes.front()].time.start_ns,
                query.frames[stats.indexes.back()].time.end_ns};
  stats.worst =
      stats.indexes[std::max_element(durations.begin(), durations.end()) - durations.begin()];
  std::sort(durations.begin(), durations.end());
  const size_t count = durations.size();
  stats.fps = frames_over_time(durations);
  stats.median_ns = std::midpoint(durations[(count - 1) / 2], durations[count / 2]);
  stats.p99_ns = durations[(count * 99 + 99) / 100 - 1];
  stats.low_fps = low_fps_of(durations);
  return stats;
}

std::string sparkline(const Query& query, const FrameStats& stats, size_t width) {
  constexpr std::array<std::string_view, 8> kBars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::vector<int64_t> slowest(std::min(width, stats.indexes.size()));
  for (size_t i = 0; i < stats.indexes.size(); ++i) {
    int64_t& group = slowest[i * slowest.size() / stats.indexes.size()];
    group = std::max(group, query.frames[stats.indexes[i]].time.duration_ns());
  }
  std::string line;
  for (const int64_t duration_ns : slowest) {
    const double height = share_of(duration_ns, query.frames[stats.worst].time.duration_ns());
    line += kBars[std::min(static_cast<size_t>(height * kBars.size()), kBars.size() - 1)];
  }
  return line;
}

}  // namespace framelens::analysis
