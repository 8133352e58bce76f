#include <algorithm>
#include <map>

#include "analysis/views.h"

namespace framelens::analysis {

namespace {

struct GpuTotal {
  int64_t count = 0;
  int64_t total_ns = 0;
  int64_t max_ns = 0;
  bool doubtful = false;
};

std::string_view name_of(capture::GpuKind kind) {
  switch (kind) {
    case capture::GpuKind::kSubmit:
      return "submit";
    case capture::GpuKind::kPass:
      return "pass";
    case capture::GpuKind::kDispatch:
      return "dispatch";
  }
  return "other";
}

}  // namespace

// Work belongs to the time and thread of its submit, so a frame has the work that it asked for.
Table gpu_view(const Query& query) {
  using Key = std::pair<capture::GpuKind, std::string_view>;
  std::map<Key, GpuTotal> totals;
  for (const model::GpuSpan& span : query.capture.gpu_spans) {
    if (!query.selection.has(span.submitted_ns, span.thread)) continue;
    GpuTotal& total = totals[{span.kind, span.name}];
    ++total.count;
    total.total_ns += span.time.duration_ns();
    total.max_ns = std::max(total.max_ns, span.time.duration_ns());
    total.doubtful = total.doubtful || (query.capture.gpu_queues[span.queue].software &&
                                        span.kind != capture::GpuKind::kSubmit);
  }
  std::vector<std::pair<Key, GpuTotal>> sorted(totals.begin(), totals.end());
  std::stable_sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) {
    return a.second.total_ns > b.second.total_ns;
  });

  Table table{.columns = {{"kind"},
                          {"name"},
                          {"count", Style::kCount},
                          {"total_ns", Style::kDuration},
                          {"mean_ns", Style::kDuration},
                          {"max_ns", Style::kDuration},
                          {"pixels", Style::kCount},
                          {"reliable"}}};
  bool any_doubtful = false;
  for (const auto& [key, total] : sorted) {
    any_doubtful = any_doubtful || total.doubtful;
    table.rows.push_back({name_of(key.first), key.second, total.count, total.total_ns,
                          total.total_ns / total.count, total.max_ns, Cell(),
                          total.doubtful ? Cell(false) : Cell()});
  }
  if (any_doubtful) {
    table.notes.emplace_back(
        "a software driver defers its rendering, so time may be charged to a neighbouring pass or "
        "dispatch; counts are exact. Record on a GPU for times per pass");
  } else if (!sorted.empty()) {
    table.notes.emplace_back(
        "times are the driver's own, unchecked; a submit includes its passes, and queues may "
        "overlap");
  }
  return table;
}

}  // namespace framelens::analysis
