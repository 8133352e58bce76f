// What the logs of PresentMon and MangoHud have in common: a row for each frame, with its duration.
#pragma once

#include "convert/builder.h"
#include "convert/csv_table.h"

namespace framelens::convert {

struct LoggedFrame {
  int64_t duration_ns = 0;
  std::optional<double> clock;  // At its end, in the log's own unit.
  std::optional<int64_t> gpu_ns;
  std::vector<std::pair<std::string_view, double>> counters;
};

struct LoggedSeries {
  uint32_t pid = 0;
  uint32_t window = 0;
  std::string gpu_name;  // Of its GPU times.
  std::vector<LoggedFrame> frames;
};

struct LoggedCounter {
  std::string_view heading;
  std::string_view name;
};

// A field that counts in units of `unit_ns`. One below 0 or above a day is an error.
Result<std::optional<int64_t>> read_duration(const CsvRow& row, std::string_view heading,
                                             double unit_ns);
Status read_counters(const CsvRow& row, std::span<const LoggedCounter> counters,
                     LoggedFrame& frame);

// Frames last exactly as long as their rows say. The clock, which spreadsheets round, only places
// each series and finds the gaps in it; with a unit of 0 it is ignored. `gap_remedy` tells how to
// log every frame. Returns the number of frames.
int64_t write_frame_log(std::span<const LoggedSeries> all, double clock_unit_ns,
                        std::string_view gap_remedy, Builder& builder);

}  // namespace framelens::convert
