// MangoHud's CSV: lines about the machine, and then a row for each frame, or for some of them.
#include <array>

#include "convert/frame_log.h"

namespace framelens::convert {
namespace {

constexpr std::array<std::string_view, 2> kHudHeadings{"fps", "frametime"};
constexpr auto kHudCounters = std::to_array<LoggedCounter>({
    {"cpu_load", "CPU load (%)"},
    {"gpu_load", "GPU load (%)"},
    {"cpu_temp", "CPU temperature (°C)"},
    {"gpu_temp", "GPU temperature (°C)"},
    {"cpu_power", "CPU power (W)"},
    {"gpu_power", "GPU power (W)"},
    {"gpu_core_clock", "GPU clock (MHz)"},
    {"gpu_mem_clock", "GPU memory clock (MHz)"},
    {"gpu_vram_used", "VRAM used (GiB)"},
    {"ram_used", "RAM used (GiB)"},
    {"swap_used", "swap used (GiB)"},
    {"process_rss", "resident memory (GiB)"},
});
constexpr uint32_t kHudPid = 1;  // The log names no process.

// Some versions log microseconds, and others milliseconds. The rate tells which, also where a
// spreadsheet has made "94,058" of some microseconds and "847" of others.
Result<double> frame_time_unit_ns(const CsvRow& row, double last_unit_ns) {
  const auto rate = row.number("fps");
  if (!rate) return rate.error();
  const auto time = row.number("frametime");
  if (!time) return time.error();
  const double units_a_second = rate->value_or(0) * time->value_or(0);
  if (units_a_second <= 0 && last_unit_ns == 0 && time->value_or(0) > 0)
    return row.error("fps is missing, so the unit of frametime is unknown: remove this row");
  if (units_a_second <= 0) return last_unit_ns;
  return units_a_second > 30'000 ? 1e3 : 1e6;
}

Result<Conversion> read_hud_log(const Input& input, capture::Batch& batch) {
  LoggedSeries series{.pid = kHudPid};
  std::map<std::string_view, double> readings;  // 0 is what a missing sensor reads.
  double unit_ns = 0;
  const auto cut = read_csv_table(input, kHudHeadings, [&](const CsvRow& row) -> Status {
    const auto unit = frame_time_unit_ns(row, unit_ns);
    if (!unit) return unit.error();
    unit_ns = *unit;
    const auto duration_ns = read_duration(row, "frametime", unit_ns);
    if (!duration_ns) return duration_ns.error();
    const auto clock = row.number("elapsed");
    if (!clock) return clock.error();
    LoggedFrame frame{duration_ns->value_or(0), *clock};
    if (frame.duration_ns == 0) return {};
    if (Status status = read_counters(row, kHudCounters, frame); !status) return status;
    // The sensors are read far less often than frames are logged.
    std::erase_if(frame.counters, [&](const auto& counter) {
      return std::exchange(readings[counter.first], counter.second) == counter.second;
    });
    series.frames.push_back(std::move(frame));
    return {};
  });
  if (!cut) return cut.error();
  if (series.frames.empty()) return input.error("it has no frames: log for longer");
  Builder builder(batch);
  if (!cut->empty()) builder.warn(capture::source::kFrames, *cut);
  builder.name_process(kHudPid, "game");
  builder.name_thread({kHudPid, kHudPid}, "game");
  const bool is_rounded =
      std::ranges::adjacent_find(series.frames, {}, &LoggedFrame::clock) != series.frames.end();
  if (is_rounded) {
    builder.remark(capture::source::kFrames,
                   "the column elapsed is missing, or a spreadsheet has rounded it, so it is not "
                   "known whether every frame was logged");
  }
  const int64_t frames =
      write_frame_log({&series, 1}, is_rounded ? 0 : 1, "log with log_interval=0", builder);
  return builder.finish(input, count_of(frames, "frame"));
}

}  // namespace

Importer mangohud_importer() {
  return {{"mangohud", "MangoHud's CSV"},
          [](const Input& input) { return has_headings(input, kHudHeadings); },
          read_hud_log};
}

}  // namespace framelens::convert
