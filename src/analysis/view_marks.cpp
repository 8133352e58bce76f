#include <algorithm>

#include "analysis/views.h"

namespace framelens::analysis {

Table marks_view(const Query& query) {
  Table table{.columns = {{"time_ns", Style::kTime}, {"frame"}, {"tid"}, {"thread"}, {"text"}}};
  for (const model::Mark& mark : query.capture.marks) {
    if (!query.selection.has(mark.time_ns, mark.thread)) continue;
    const auto frame = std::partition_point(
        query.frames.begin(), query.frames.end(),
        [&](const model::Frame& each) { return each.time.end_ns <= mark.time_ns; });
    const model::Thread& thread = query.capture.threads[mark.thread];
    table.rows.push_back({mark.time_ns,
                          frame != query.frames.end() ? Cell(frame - query.frames.begin()) : Cell(),
                          thread.tid, text_or_unknown(thread.name), mark.text});
  }
  return table;
}

}  // namespace framelens::analysis
