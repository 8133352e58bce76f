#include "analysis/overlay_cost.h"

#include "analysis/views.h"
#include "base/text.h"

namespace framelens::analysis {

void OverlayTotal::add(const model::OverlayCost& cost) {
  duration_ns += cost.duration_ns;
  frames += cost.frames;
  game_ns += cost.game_ns;
  gpu_frames += cost.gpu_frames;
  gpu_ns += cost.gpu_ns;
  recorder_ns += cost.recorder_ns;
}

std::optional<int64_t> OverlayTotal::game_per_frame_ns() const {
  return frames > 0 ? std::optional(game_ns / frames) : std::nullopt;
}

std::optional<int64_t> OverlayTotal::gpu_per_frame_ns() const {
  return gpu_frames > 0 ? std::optional(gpu_ns / gpu_frames) : std::nullopt;
}

std::string OverlayTotal::describe() const {
  const auto game = game_per_frame_ns();
  const auto gpu = gpu_per_frame_ns();
  const std::string shown = game ? fmt::format("CPU {}, GPU {} a frame", format_duration(*game),
                                               gpu ? format_duration(*gpu) : "unknown")
                                 : "not shown";
  return fmt::format("{}; recorder {} of a core", shown,
                     format_share(share_of(recorder_ns, duration_ns)));
}

std::optional<OverlayTotal> overlay_total(const model::Capture& capture, model::TimeRange time) {
  std::optional<OverlayTotal> total;
  for (const model::OverlayCost& cost : capture.overlay_costs) {
    if (!meets({cost.time_ns - cost.duration_ns, cost.time_ns}, time)) continue;
    (total ? *total : total.emplace()).add(cost);
  }
  return total;
}

Table overlay_view(const Query& query) {
  Table table{.columns = {{"part"},
                          {"per_frame_ns", Style::kDuration},
                          {"total_ns", Style::kDuration},
                          {"share", Style::kShare},
                          {"frames", Style::kCount}}};
  const auto total = overlay_total(query.capture, query.selection.time);
  if (!total) {
    table.notes.emplace_back("there was no overlay: see 'framelens record --overlay'");
    return table;
  }
  const auto add = [&](const char* part, std::optional<int64_t> time_ns) {
    table.rows.push_back(
        {part, time_ns && total->frames > 0 ? Cell(*time_ns / total->frames) : Cell(), time_ns,
         time_ns ? Cell(share_of(*time_ns, total->duration_ns)) : Cell(), total->frames});
  };
  const double gpu_ns =
      share_of(total->gpu_ns, total->gpu_frames) * static_cast<double>(total->frames);
  add("game", total->game_ns);
  add("gpu", total->gpu_frames > 0 ? std::optional(static_cast<int64_t>(std::min(gpu_ns, 1e18)))
                                   : std::nullopt);
  add("recorder", total->recorder_ns);
  table.notes.push_back(
      fmt::format("the GPU's time is estimated from {}; the recorder's is that of analysing and "
                  "drawing, without the recording itself",
                  count_of(total->gpu_frames, "timed frame")));
  return table;
}

}  // namespace framelens::analysis
