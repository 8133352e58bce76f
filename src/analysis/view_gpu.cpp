#include <algorithm>

#include "analysis/gpu_totals.h"
#include "analysis/views.h"

namespace framelens::analysis {

Table gpu_view(const Query& query) {
  Table table{.columns = {{"kind"},
                          {"name"},
                          {"count", Style::kCount},
                          {"total_ns", Style::kDuration},
                          {"mean_ns", Style::kDuration},
                          {"max_ns", Style::kDuration}}};
  // Scripts may count on the places of `pixels` and `reliable`, which thus comes among the counts.
  const auto reliable_at = static_cast<ptrdiff_t>(table.columns.size() + 1);
  add_count_columns(table, 1);
  table.columns.insert(table.columns.begin() + reliable_at, {"reliable"});
  table.columns.insert(table.columns.end(),
                       {{"latency_ns", Style::kDuration}, {"labels", Style::kHidden}});

  GpuDoubts doubts;
  for (const GpuTotal& total : gpu_totals(query, GpuGrouping::kName)) {
    std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{
        name_of(total.kind), total.name, total.count, total.if_timed(total.total_ns),
        total.if_timed(total.total_ns / total.count), total.if_timed(total.max_ns)});
    add_count_cells(row, total.counts);
    row.insert(row.begin() + reliable_at, total.reliable());
    const bool is_submit = total.kind == capture::GpuKind::kSubmit;
    row.push_back(is_submit ? total.if_timed(total.latency_ns / total.count) : Cell());
    row.push_back(label_path(total.labels.value_or("")));
    doubts.add(total.doubts);
  }
  doubts.explain(table.notes);
  if (!table.rows.empty()) {
    table.notes.emplace_back(
        "submits and labels include the work in them, and queues may overlap; latency is the mean "
        "from a submit to its start");
  }
  return table;
}

Table gpu_counts_view(const Query& query) {
  Table table{.columns = {{"kind"}, {"name"}, {"count", Style::kCount}}};
  add_count_columns(table, capture::kGpuCounts);
  std::vector<GpuTotal> totals = gpu_totals(query, GpuGrouping::kName);
  std::ranges::stable_sort(totals, std::greater(), &GpuTotal::counts);
  for (const GpuTotal& total : totals) {
    if (total.counts == model::GpuCounts{}) continue;
    table.rows.push_back({name_of(total.kind), total.name, total.count});
    add_count_cells(table.rows.back(), total.counts);
  }
  if (table.rows.empty() && !totals.empty()) {
    table.notes.emplace_back("nothing was counted: record with --gpu-counts passes or draws");
  }
  return table;
}

}  // namespace framelens::analysis
