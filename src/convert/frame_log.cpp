#include "convert/frame_log.h"

#include <cmath>
#include <set>

namespace framelens::convert {
namespace {

constexpr double kDayNs = 86'400e9;
constexpr int64_t kShortestGapNs = 1'000'000;

int64_t rounded_time(double time_ns) {
  return std::llround(std::clamp(time_ns, -1000 * kDayNs, 1000 * kDayNs));
}

// The time before a frame that no row accounts for. A clock that was merely read late is early
// again by the next row.
int64_t gap_before(std::span<const LoggedFrame> frames, size_t index, double clock_unit_ns) {
  const auto lag_ns = [&](size_t i) -> int64_t {
    if (i == 0 || i >= frames.size()) return 0;
    const std::optional<double>& now = frames[i].clock;
    const std::optional<double>& before = frames[i - 1].clock;
    if (!now || !before || clock_unit_ns == 0) return 0;
    return rounded_time((*now - *before) * clock_unit_ns) - frames[i].duration_ns;
  };
  const int64_t gap_ns = lag_ns(index) + std::min<int64_t>(lag_ns(index + 1), 0);
  return gap_ns > std::max(kShortestGapNs, frames[index].duration_ns / 2) ? gap_ns : 0;
}

class SeriesWriter {
 public:
  SeriesWriter(double clock_unit_ns, Builder& builder)
      : clock_unit_ns_(clock_unit_ns), builder_(builder) {}

  void write(const LoggedSeries& series, int64_t time_ns) {
    uint64_t sequence = 0;
    const auto advance = [&](int64_t duration_ns) {
      time_ns = std::min(time_ns + duration_ns, capture::kMaxTimeNs);
      builder_.add(capture::FrameRow{time_ns, series.pid, series.pid,
                                     capture::FrameOrigin::kImported, series.window, sequence++});
    };
    advance(0);
    for (size_t i = 0; i < series.frames.size(); ++i) {
      if (const int64_t gap_ns = gap_before(series.frames, i, clock_unit_ns_); gap_ns > 0) {
        ++sequence;
        ++gaps_;
        advance(gap_ns);
      }
      const LoggedFrame& frame = series.frames[i];
      if (frame.gpu_ns) write_gpu_time(series, time_ns, *frame.gpu_ns);
      advance(frame.duration_ns);
      for (const auto& [name, value] : frame.counters)
        builder_.add(capture::CounterRow{time_ns, series.pid, name, value});
    }
  }

  int64_t gaps() const { return gaps_; }

 private:
  void write_gpu_time(const LoggedSeries& series, int64_t time_ns, int64_t duration_ns) {
    if (queues_.emplace(series.pid, series.window).second) {
      builder_.add(capture::GpuQueueRow{.pid = series.pid,
                                        .queue = series.window,
                                        .device = series.gpu_name,
                                        .calibrated = true});
      builder_.add(capture::GpuDriverRow{
          .pid = series.pid, .queue = series.window, .api = capture::GpuApi::kImported});
    }
    builder_.add(capture::GpuSubmitRow{time_ns, series.pid, series.pid, series.window, ++submits_});
    builder_.add(capture::GpuSpanRow{time_ns, static_cast<uint64_t>(duration_ns), series.pid,
                                     series.window, submits_, capture::GpuKind::kSubmit,
                                     series.gpu_name});
  }

  double clock_unit_ns_;
  Builder& builder_;
  std::set<std::pair<uint32_t, uint32_t>> queues_;
  uint64_t submits_ = 0;
  int64_t gaps_ = 0;
};

}  // namespace

Result<std::optional<int64_t>> read_duration(const CsvRow& row, std::string_view heading,
                                             double unit_ns) {
  const auto number = row.number(heading);
  if (!number) return number.error();
  const std::optional<double>& value = *number;
  if (!value) return std::optional<int64_t>();
  if (*value >= 0 && *value * unit_ns <= kDayNs)
    return std::optional<int64_t>(std::llround(*value * unit_ns));
  return row.error(
      fmt::format("{} is {}, which no frame can take. If a spreadsheet has dropped "
                  "its decimal point, import the original file",
                  heading, *value));
}

Status read_counters(const CsvRow& row, std::span<const LoggedCounter> counters,
                     LoggedFrame& frame) {
  for (const LoggedCounter& counter : counters) {
    const auto number = row.number(counter.heading);
    if (!number) return number.error();
    if (const std::optional<double>& value = *number)
      frame.counters.emplace_back(counter.name, *value);
  }
  return {};
}

int64_t write_frame_log(std::span<const LoggedSeries> all, double clock_unit_ns,
                        std::string_view gap_remedy, Builder& builder) {
  if (all.empty()) return 0;
  const double origin = all[0].frames[0].clock.value_or(0);
  std::vector<int64_t> starts_ns;
  for (const LoggedSeries& series : all) {
    const LoggedFrame& first = series.frames[0];
    starts_ns.push_back(rounded_time((first.clock.value_or(origin) - origin) * clock_unit_ns) -
                        first.duration_ns);
  }
  const int64_t earliest_ns = std::ranges::min(starts_ns);
  SeriesWriter writer(clock_unit_ns, builder);
  int64_t frames = 0;
  for (size_t i = 0; i < all.size(); ++i) {
    writer.write(all[i], starts_ns[i] - earliest_ns);
    frames += std::ssize(all[i].frames);
  }
  if (writer.gaps() > 0) {
    builder.warn(capture::source::kFrames,
                 fmt::format("frames are missing from the file in {}, so hitches may be too: {}",
                             count_of(writer.gaps(), "place"), gap_remedy));
  }
  return frames;
}

}  // namespace framelens::convert
