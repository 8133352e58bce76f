#include "analysis/views.h"

#include <algorithm>

#include "analysis/hook_status.h"
#include "analysis/source_status.h"

namespace framelens::analysis {
namespace {

namespace source = capture::source;

std::vector<View> hitch_views() {
  using enum model::Spans;
  const std::vector sources{source::kFrames, source::kSwitches, source::kWaits, source::kFaults,
                            source::kFileIo};
  return {
      {"hitches", "each slow frame, with its cause; see --budget", hitches_view, sources, kLoad},
      {"hitch-causes", "those, grouped by cause", hitch_causes_view, sources, kLoad},
      {"hitch-details", "every cause of each, by share", hitch_details_view, sources, kLoad},
      {"story", "the slowest frame, or that of --frame, told in full", story_view, sources, kLoad},
  };
}

std::vector<View> scheduler_views() {
  return {
      {"threads",
       "each thread's time running, ready and blocked",
       threads_view,
       {source::kSwitches, source::kWakeups}},
      {"cores", "what the game's threads did on each core", cores_view, {source::kSwitches}},
      {"waits",
       "time off a core, by thread, function and waker",
       waits_view,
       {source::kSwitches, source::kSwitchStacks, source::kWakeups}},
      {"wait-tree",
       "blocked time by stack, from the top down",
       wait_tree_view,
       {source::kSwitches, source::kSwitchStacks}},
      {"wakeups",
       "every wakeup, with the wait for a core after it",
       wakeups_view,
       {source::kSwitches, source::kWakeups}},
      {"interrupts",
       "interrupts and softirqs that hit the game, summed by name",
       interrupts_view,
       {source::kInterrupts, source::kSoftirqs}},
      {"irq-spans",
       "every one of those",
       interrupt_spans_view,
       {source::kInterrupts, source::kSoftirqs}},
      {"files", "slow reads and writes, by file and function", files_view, {source::kFileIo}},
      {"page-faults", "page faults, by function", page_faults_view, {source::kFaults}},
      {"switches", "every context switch, with its core", switches_view, {source::kSwitches}},
  };
}

std::vector<View> shader_views() {
  return {
      {"pipelines",
       "Vulkan pipelines, with their GPU time, cost and state",
       pipelines_view,
       {source::kGpu}},
      {"shaders", "profiled shaders, by their share of time", shaders_view, {source::kShaders}},
      {"shader-lines",
       "their source, with each line's executions and time; see --shader",
       shader_lines_view,
       {source::kShaders}},
      {"waves",
       "AMD instructions, with the waves that stood at each",
       waves_view,
       {source::kWaves}},
      {"wave-shaders", "those, summed by shader", wave_shaders_view, {source::kWaves}},
  };
}

std::vector<View> list_views() {
  using enum model::Spans;
  std::vector<View> views{
      {"summary", "the verdict, on one screen", summary_view, {}, kLoad},
      {"sources", "what was recorded, lost or unavailable", sources_view, {}, kLoad},
      {"frames", "each frame's time on the CPU and the GPU", frames_view, {source::kFrames}},
      {"zones",
       "SDK zones and waits for the driver, summed by name",
       zones_view,
       {source::kZones},
       kLoad},
      {"samples",
       "where CPU time went; see --by",
       samples_view,
       {source::kSamples, kSymbolsSource}},
      {"functions",
       "calls and times of hooked functions; see --by",
       functions_view,
       {source::kFunctions},
       kLoad},
      {"callgraph",
       "hooked calls by caller and callee; see --by",
       callgraph_view,
       {source::kFunctions},
       kWithCalls},
      {"call-spans",
       "every hooked call, in order of time",
       call_spans_view,
       {source::kFunctions},
       kWithCalls},
      {"inlines", "inlined functions, by Inline Weight", inlines_view, {source::kFunctions}, kLoad},
      {"inline-sites",
       "each place where one was inlined",
       inline_sites_view,
       {source::kFunctions},
       kLoad},
      {"unhooked",
       "functions and modules that were not hooked, and why",
       unhooked_view,
       {source::kFunctions}},
      {"gpu", "GPU time and pixels, summed by kind and name", gpu_view, {source::kGpu}},
      {"gpu-tree", "the same, beneath the game's debug labels", gpu_tree_view, {source::kGpu}},
      {"gpu-counts", "draws, vertices and shader invocations", gpu_counts_view, {source::kGpu}},
      {"gpu-spans", "every piece of GPU work, with its submit", gpu_spans_view, {source::kGpu}},
      {"milestones", "every GPU milestone marker of the SDK", milestones_view, {source::kGpu}},
      {"marks", "every SDK mark", marks_view, {source::kMarks}},
      {"counters",
       "SDK counters and GPU memory, or fields with --plot, summed up",
       counters_view,
       {source::kCounters}},
      {"counter-values", "each value of those", counter_values_view, {source::kCounters}},
      {"events",
       "every provider event; see --where, --group and --plot",
       events_view,
       {source::kEvents},
       kWithEvents},
      {"providers",
       "the providers that were enabled",
       providers_view,
       {source::kEvents},
       kWithEvents},
      {"regions", "every instance of a region", regions_view, {source::kEvents}, kWithEvents},
      {"region-totals", "those, by name", region_totals_view, {source::kEvents}, kWithEvents},
      {"region-tree", "what each region matched", region_tree_view, {source::kEvents}, kWithEvents},
      {"overlay", "what the overlay itself cost", overlay_view, {}},
      {"processes", "the processes that were recorded", processes_view, {}},
      {"modules", "executables and libraries, with their symbols", modules_view, {kSymbolsSource}},
      {"module-loads", "when each process mapped them", module_loads_view, {source::kSwitches}},
  };
  for (const std::vector<View>& more : {shader_views(), scheduler_views()}) {
    views.insert(std::ranges::find(views, "marks", &View::name), more.begin(), more.end());
  }
  const std::vector<View> hitches = hitch_views();
  views.insert(std::ranges::find(views, "zones", &View::name), hitches.begin(), hitches.end());
  return views;
}

}  // namespace

std::span<const View> all_views() {
  static const std::vector<View> views = list_views();
  return views;
}

const View* find_view(std::string_view name) {
  for (const View& view : all_views()) {
    if (view.name == name) return &view;
  }
  return nullptr;
}

Table run_view(const View& view, const Query& query) {
  Table table = view.build(query);
  table.view = view.name;
  table.notes.insert(table.notes.begin(), query.region_notes.begin(), query.region_notes.end());
  table.time_origin_ns = query.capture.time.start_ns;
  const size_t top = query.request.top;
  if (top != 0 && table.rows.size() > top) {
    table.rows_left_out += table.rows.size() - top;
    table.rows.resize(top);
  }
  if (view.sources.empty()) return table;
  if (view.sources[0] == capture::source::kFunctions && !has_hooks(query.capture)) {
    table.notes = {"no function was hooked: record with --functions or --callgraph"};
  }
  const bool plots_fields = !query.request.events.plots.empty();
  const auto sources = plots_fields ? std::vector{capture::source::kEvents} : view.sources;
  for (const SourceStatus& status : source_statuses(query.capture)) {
    if (std::ranges::count(sources, status.name) == 0) continue;
    if (status.state == "empty" && status.name != sources[0] && !table.rows.empty()) continue;
    for (const auto* sentences : {&status.warnings, &status.remarks}) {
      for (const std::string& sentence : *sentences) {
        table.notes.push_back(fmt::format("{}: {}", status.name, sentence));
      }
    }
  }
  return table;
}

}  // namespace framelens::analysis
