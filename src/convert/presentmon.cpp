// PresentMon's CSV, of versions 1 and 2: a row for each present of each swapchain.
#include <array>
#include <cmath>

#include "convert/frame_log.h"

namespace framelens::convert {
namespace {

constexpr std::array<std::string_view, 3> kPresentHeadings{"application", "processid",
                                                           "swapchainaddress"};
constexpr auto kPresentCounters = std::to_array<LoggedCounter>({
    {"mscpubusy", "CPU busy (ms)"},
    {"cpubusy", "CPU busy (ms)"},
    {"msinpresentapi", "in present (ms)"},
    {"msuntildisplayed", "until displayed (ms)"},
    {"msbetweendisplaychange", "between display changes (ms)"},
    {"displayedtime", "displayed (ms)"},
    {"displaylatency", "display latency (ms)"},
    {"msanimationerror", "animation error (ms)"},
    {"animationerror", "animation error (ms)"},
});

class PresentLog {
 public:
  explicit PresentLog(capture::Batch& batch) : builder_(batch) {}

  Result<Conversion> read(const Input& input) {
    const auto cut =
        read_csv_table(input, kPresentHeadings, [this](const CsvRow& row) { return add(row); });
    if (!cut) return cut.error();
    using capture::source::kFrames;
    if (!cut->empty()) builder_.warn(kFrames, *cut);
    if (untimed_ > 0)
      builder_.remark(kFrames,
                      fmt::format("left out {} without a frame time", count_of(untimed_, "row")));
    const double unit_ns = clock_unit_ns();
    if (unit_ns == 0 && series_.size() > 1) {
      builder_.remark(kFrames,
                      "the file's clock is missing, or a spreadsheet has rounded it: frame times "
                      "are exact, but all series start together");
    }
    for (LoggedSeries& series : series_) {
      for (LoggedFrame& frame : series.frames) {
        if (clock_is_of_starts_ && unit_ns > 0 && frame.clock)
          *frame.clock += static_cast<double>(frame.duration_ns) / unit_ns;
      }
    }
    const int64_t frames = write_frame_log(
        series_, unit_ns, "record without --exclude_dropped, and keep every row", builder_);
    return builder_.finish(input, fmt::format("{} of {}", count_of(frames, "frame"),
                                              count_of(std::ssize(series_), "swapchain")));
  }

 private:
  Status add(const CsvRow& row) {
    const std::string_view duration =
        row.first_of({"msbetweenpresents", "frametime", "msbetweenappstart"});
    if (duration.empty())
      return row.error("there is no column MsBetweenPresents or FrameTime: keep PresentMon's");
    const auto pid = parse_number<uint32_t>(row.text("processid"));
    if (!pid) return row.error("ProcessID is no whole number: mend or remove this row");
    clock_is_of_starts_ = duration != "msbetweenpresents";
    const auto clock = row.number(
        clock_is_of_starts_
            ? row.first_of({"cpustarttime", "cpustarttimeinms", "cpustartqpc", "cpustartqpctime"})
            : row.first_of({"timeinseconds", "timeinms", "timeinqpc", "qpctime"}));
    const auto duration_ns = read_duration(row, duration, 1e6);
    if (!duration_ns) return duration_ns.error();
    const auto gpu_ns =
        read_duration(row, row.first_of({"msgpubusy", "gpubusy", "msgpuactive"}), 1e6);
    if (!gpu_ns) return gpu_ns.error();
    // A swapchain's first present follows none.
    if (duration_ns->value_or(0) == 0) {
      ++untimed_;
      return {};
    }
    // With --date_time the clock is no number.
    LoggedFrame frame{duration_ns->value_or(0), clock ? *clock : std::nullopt, *gpu_ns};
    if (Status status = read_counters(row, kPresentCounters, frame); !status) return status;

    const auto [entry, is_new] =
        indexes_.try_emplace({*pid, std::string(row.text("swapchainaddress"))}, series_.size());
    if (is_new) {
      series_.push_back(
          {.pid = *pid,
           .window = windows_[*pid]++,
           .gpu_name = fmt::format("GPU busy for {} ({})", row.text("application"), *pid)});
      builder_.name_process(*pid, row.text("application"));
      builder_.name_thread({*pid, *pid}, row.text("application"));
    }
    series_[entry->second].frames.push_back(std::move(frame));
    return {};
  }

  // The headings do not tell it: a counter's rate is the machine's, and versions differ. It is 0
  // if most rows agree on none.
  double clock_unit_ns() const {
    std::vector<double> units;
    for (const LoggedSeries& series : series_) {
      for (size_t i = 1; i < series.frames.size(); ++i) {
        const LoggedFrame& before = series.frames[i - 1];
        const LoggedFrame& frame = series.frames[i];
        const double ticks = frame.clock && before.clock ? *frame.clock - *before.clock : 0;
        const int64_t duration_ns = (clock_is_of_starts_ ? before : frame).duration_ns;
        units.push_back(ticks > 0 ? static_cast<double>(duration_ns) / ticks : 0);
      }
    }
    if (units.empty()) return 0;
    std::ranges::sort(units);
    const double median = units[units.size() / 2];
    const auto is_near = [&](double unit) { return std::abs(unit - median) < median / 100; };
    if (4 * std::ranges::count_if(units, is_near) < std::ssize(units)) return 0;
    const double power_of_ten = std::pow(10, std::round(std::log10(median)));
    return is_near(power_of_ten) ? power_of_ten : median;
  }

  Builder builder_;
  std::vector<LoggedSeries> series_;
  std::map<std::pair<uint32_t, std::string>, size_t> indexes_;
  std::map<uint32_t, uint32_t> windows_;  // How many each process has.
  bool clock_is_of_starts_ = false;
  int64_t untimed_ = 0;
};

}  // namespace

Importer presentmon_importer() {
  return {{"presentmon", "PresentMon's CSV"},
          [](const Input& input) { return has_headings(input, kPresentHeadings); },
          [](const Input& input, capture::Batch& batch) { return PresentLog(batch).read(input); }};
}

}  // namespace framelens::convert
