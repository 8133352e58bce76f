#include <algorithm>
#include <map>

#include "analysis/gpu_totals.h"
#include "analysis/views.h"

namespace framelens::analysis {

// Each label is followed by what ran within it.
Table gpu_tree_view(const Query& query) {
  Table table{.columns = {{"depth", Style::kHidden},
                          {"name"},
                          {"kind"},
                          {"count", Style::kCount},
                          {"total_ns", Style::kDuration},
                          {"mean_ns", Style::kDuration},
                          {"reliable"},
                          {"labels", Style::kHidden}}};
  add_count_columns(table, 2);

  const std::vector<GpuTotal> totals = gpu_totals(query, GpuGrouping::kLabelsAndName);
  std::map<std::string_view, std::vector<const GpuTotal*>> children;
  for (const GpuTotal& total : totals) {
    if (total.first->kind == capture::GpuKind::kSubmit) continue;
    children[total.first->labels].push_back(&total);
  }

  GpuDoubts doubts;
  std::vector<const GpuTotal*> waiting;
  const auto open = [&](std::string_view labels) {
    const auto group = children.extract(labels);
    if (group) waiting.insert(waiting.end(), group.mapped().rbegin(), group.mapped().rend());
  };
  // The outermost come first, and then any whose label was lost.
  while (!waiting.empty() || !children.empty()) {
    if (waiting.empty()) open(children.begin()->first);
    const GpuTotal& total = *waiting.back();
    waiting.pop_back();
    const model::GpuSpan& span = *total.first;
    const int64_t depth = std::ranges::count(span.labels, capture::kLabelSeparator);
    table.branches.emplace_back(2 * depth, ' ');
    table.rows.push_back(
        {depth, span.name, name_of(span.kind), total.count, total.if_timed(total.total_ns),
         total.if_timed(total.total_ns / total.count), total.reliable(), label_path(span.labels)});
    add_count_cells(table.rows.back(), total.counts);
    doubts.add(total.doubts);
    if (span.kind != capture::GpuKind::kLabel) continue;
    open(std::string(span.labels).append(span.name) + capture::kLabelSeparator);
  }
  doubts.explain(table.notes);
  return table;
}

}  // namespace framelens::analysis
