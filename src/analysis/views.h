// The views of a capture. To add one, write a view_*.cpp, declare it here and list it in views.cpp.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "analysis/query.h"
#include "analysis/table.h"

namespace framelens::analysis {

struct View {
  std::string_view name;
  std::string_view description;
  Table (*build)(const Query&);
  std::vector<std::string_view> sources;  // Whose warnings belong beside its numbers.
  model::Spans spans = model::Spans::kTotalsOnly;
};

std::span<const View> all_views();

// Null if there is none of that name.
const View* find_view(std::string_view name);

// The view's table, cut to the rows asked for, with notes on all that is missing from it.
Table run_view(const View& view, const Query& query);

Table call_spans_view(const Query& query);
Table callgraph_view(const Query& query);
Table cores_view(const Query& query);
Table counter_values_view(const Query& query);
Table counters_view(const Query& query);
Table events_view(const Query& query);
Table files_view(const Query& query);
Table frames_view(const Query& query);
Table functions_view(const Query& query);
Table gpu_counts_view(const Query& query);
Table gpu_spans_view(const Query& query);
Table gpu_tree_view(const Query& query);
Table gpu_view(const Query& query);
Table hitch_causes_view(const Query& query);
Table hitch_details_view(const Query& query);
Table hitches_view(const Query& query);
Table inline_sites_view(const Query& query);
Table inlines_view(const Query& query);
Table interrupt_spans_view(const Query& query);
Table interrupts_view(const Query& query);
Table marks_view(const Query& query);
Table milestones_view(const Query& query);
Table module_loads_view(const Query& query);
Table modules_view(const Query& query);
Table overlay_view(const Query& query);
Table page_faults_view(const Query& query);
Table pipelines_view(const Query& query);
Table processes_view(const Query& query);
Table providers_view(const Query& query);
Table region_totals_view(const Query& query);
Table region_tree_view(const Query& query);
Table regions_view(const Query& query);
Table samples_view(const Query& query);
Table shader_lines_view(const Query& query);
Table shaders_view(const Query& query);
Table sources_view(const Query& query);
Table story_view(const Query& query);
Table summary_view(const Query& query);
Table switches_view(const Query& query);
Table threads_view(const Query& query);
Table unhooked_view(const Query& query);
Table wait_tree_view(const Query& query);
Table waits_view(const Query& query);
Table wakeups_view(const Query& query);
Table wave_shaders_view(const Query& query);
Table waves_view(const Query& query);
Table zones_view(const Query& query);

}  // namespace framelens::analysis
