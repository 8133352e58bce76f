#include "analysis/gpu_doubts.h"
#include "analysis/views.h"

namespace framelens::analysis {

Table milestones_view(const Query& query) {
  namespace flag = capture::milestone_flag;
  Table table{.columns = {{"frame"},
                          {"name"},
                          {"since_start_ns", Style::kDuration},
                          {"since_previous_ns", Style::kDuration},
                          {"latency_ns", Style::kDuration},
                          {"pixels", Style::kCount},
                          {"method"},
                          {"reliable"},
                          {"issued_ns", Style::kHidden},
                          {"tid", Style::kHidden}}};
  GpuDoubts doubts;
  bool any_untimed = false;
  for (const model::GpuMilestone& marker : query.capture.gpu.milestones) {
    if (!query.selection.has(marker.issued_ns, marker.thread)) continue;
    const bool timed = (marker.flags & flag::kUntimed) == 0;
    table.rows.push_back({marker.frame, marker.name, timed ? marker.since_start_ns : Cell(),
                          timed ? marker.since_previous_ns : Cell(), marker.latency_ns,
                          marker.pixels,
                          (marker.flags & flag::kPolled) != 0 ? "polled" : "timestamps",
                          timed ? GpuDoubts(marker.trust).reliable() : Cell(), marker.issued_ns,
                          query.capture.threads[marker.thread].tid});
    if (timed) doubts.add(marker.trust);
    any_untimed = any_untimed || !timed;
  }
  doubts.explain(table.notes);
  if (any_untimed) {
    table.notes.emplace_back(
        "a milestone has no time if the wait at the end of its frame ran out, or its timestamp was "
        "missing or impossible; see the sources view");
  }
  if (query.capture.gpu.milestones.empty()) {
    table.notes.emplace_back("the game placed none: see <framelens/milestones.h>");
  }
  return table;
}

}  // namespace framelens::analysis
