#include <algorithm>

#include "analysis/gpu_totals.h"
#include "analysis/views.h"

namespace framelens::analysis {

Table gpu_spans_view(const Query& query) {
  Table table{.columns = {{"start_ns", Style::kTime},
                          {"duration_ns", Style::kDuration},
                          {"kind"},
                          {"name"},
                          {"reliable"},
                          {"submit"},
                          {"tid"},
                          {"submitted_ns", Style::kHidden},
                          {"latency_ns", Style::kDuration},
                          {"queue", Style::kHidden},
                          {"labels", Style::kHidden},
                          {"continued", Style::kHidden}}};
  add_count_columns(table, 1);

  std::vector<const model::GpuSpan*> spans;
  for (const model::GpuSpan& span : query.capture.gpu.spans) {
    if (query.selection.has(span.submitted_ns, span.thread)) spans.push_back(&span);
  }
  // What holds a span is stored after it, and is shown before it.
  std::ranges::sort(spans, [](const model::GpuSpan* a, const model::GpuSpan* b) {
    return std::tuple(a->time.start_ns, b->time.end_ns, b) <
           std::tuple(b->time.start_ns, a->time.end_ns, a);
  });

  GpuDoubts doubts;
  for (const model::GpuSpan* span : spans) {
    const bool timed = !span->has(capture::gpu_flag::kUntimed);
    const bool linked = span->thread != 0;
    const auto cell_if = [](bool known, const Cell& cell) { return known ? cell : Cell(); };
    table.rows.push_back(
        {cell_if(timed, span->time.start_ns), cell_if(timed, span->time.duration_ns()),
         name_of(span->kind), span->name, cell_if(timed, GpuDoubts(span->trust).reliable()),
         span->submit, cell_if(linked, query.capture.threads[span->thread].tid),
         cell_if(linked, span->submitted_ns),
         cell_if(linked && timed, span->time.start_ns - span->submitted_ns), span->queue,
         label_path(span->labels), span->has(capture::gpu_flag::kContinued)});
    add_count_cells(table.rows.back(), span->counts);
    if (timed) doubts.add(span->trust);
  }
  doubts.explain(table.notes);
  return table;
}

}  // namespace framelens::analysis
