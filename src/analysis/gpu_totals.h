// Sums of GPU work, for the views that group it.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analysis/gpu_doubts.h"
#include "analysis/query.h"
#include "analysis/table.h"

namespace framelens::analysis {

std::string_view name_of(capture::GpuKind kind);

// "frame / shadows", or unknown if there are none.
Cell label_path(std::string_view labels);

// A column for each GpuCount. Text output shows the first `shown`.
void add_count_columns(Table& table, size_t shown);
void add_count_cells(std::vector<Cell>& row, const model::GpuCounts& counts);

// A time or a count is unknown if that of any span is.
struct GpuTotal {
  // A `nested` span lies within another of the total, and so adds only to the count.
  void add(const model::GpuSpan& span, bool nested);
  Cell if_timed(int64_t time_ns) const { return timed ? Cell(time_ns) : Cell(); }
  Cell reliable() const { return timed ? doubts.reliable() : Cell(); }

  capture::GpuKind kind;
  std::string name;
  std::optional<std::string> labels;  // Nothing unless they are the same for all.
  int64_t count = 0;
  bool timed = true;
  int64_t total_ns = 0;
  int64_t max_ns = 0;
  int64_t latency_ns = 0;  // Summed, from each submit to its start.
  model::GpuCounts counts{1, 1, 1, 1, 1, 1, 1, 1};
  GpuDoubts doubts;
  std::map<uint32_t, int64_t> latest_ns;  // By queue: the latest span, with its earlier pieces.
};

enum class GpuGrouping { kName, kLabelsAndName };

// By kind and `grouping`, the longest first. Work belongs to the time and thread of its submit, so
// a frame has the work that it asked for.
std::vector<GpuTotal> gpu_totals(const Query& query, GpuGrouping grouping);

}  // namespace framelens::analysis
