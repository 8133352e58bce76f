#include "analysis/gpu_doubts.h"
#include "analysis/views.h"

namespace framelens::analysis {

Table frames_view(const Query& query) {
  Table table{.columns = {{"index"},
                          {"start_ns", Style::kTime},
                          {"duration_ns", Style::kDuration},
                          {"gpu_ns", Style::kDuration},
                          {"tid"},
                          {"reliable"}}};
  GpuDoubts doubts;
  bool any_loss = false;
  for (size_t index = 0; index < query.frames.size(); ++index) {
    const model::Frame& frame = query.frames[index];
    if (!query.selects(frame)) continue;
    any_loss = any_loss || frame.follows_loss;
    table.rows.push_back({index, frame.follows_loss ? Cell() : Cell(frame.time.start_ns),
                          frame.follows_loss ? Cell() : Cell(frame.time.duration_ns()),
                          frame.gpu_ns, query.capture.threads[frame.thread].tid,
                          frame.gpu_ns ? GpuDoubts(frame.gpu_trust).reliable() : Cell()});
    if (frame.gpu_ns) doubts.add(frame.gpu_trust);
  }
  if (!query.frames.empty() && query.selects(query.frames[0])) {
    table.notes.emplace_back("frame 0 is start-up, and stays out of statistics");
  }
  if (any_loss)
    table.notes.emplace_back(
        "a frame that follows lost ones, or an exec, has no start and no duration");
  if (doubts.reliable() == false)
    table.notes.emplace_back("reliable is about the GPU's time alone");
  doubts.explain(table.notes);
  if (is_isolated(query.capture.gpu)) table.notes.emplace_back(kIsolationNote);
  return table;
}

}  // namespace framelens::analysis
