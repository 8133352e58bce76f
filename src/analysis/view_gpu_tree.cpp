#include <algorithm>
#include <map>

#include "analysis/gpu_totals.h"
#include "analysis/views.h"

namespace framelens::analysis {
namespace {

struct Node {
  const GpuTotal* total;
  std::string_view labels;
  int64_t weight_ns;  // Never more than its parent's, so that no child is shown alone.
};

// Each label is followed by what ran within it.
std::vector<Node> in_tree_order(const std::vector<GpuTotal>& totals) {
  std::map<std::string_view, std::vector<const GpuTotal*>> children;
  for (const GpuTotal& total : totals) {
    if (total.kind == capture::GpuKind::kSubmit || !total.labels) continue;
    children[*total.labels].push_back(&total);
  }

  std::vector<Node> nodes;
  std::vector<Node> waiting;
  const auto open = [&](std::string_view labels, int64_t most_ns) {
    const auto group = children.extract(labels);
    for (size_t i = group ? group.mapped().size() : 0; i-- > 0;) {
      const GpuTotal* total = group.mapped()[i];
      waiting.push_back(
          {total, group.key(), total->timed ? std::min(total->total_ns, most_ns) : most_ns});
    }
  };
  // The outermost come first, and then any whose label was lost.
  while (!waiting.empty() || !children.empty()) {
    if (waiting.empty()) open(children.begin()->first, INT64_MAX);
    const Node node = nodes.emplace_back(waiting.back());
    waiting.pop_back();
    if (node.total->kind != capture::GpuKind::kLabel) continue;
    open(std::string(node.labels) + node.total->name + capture::kLabelSeparator, node.weight_ns);
  }
  return nodes;
}

void keep_heaviest(std::vector<Node>& nodes, size_t count) {
  std::vector<Node*> by_weight(nodes.size());
  std::ranges::transform(nodes, by_weight.begin(), [](Node& node) { return &node; });
  std::ranges::stable_sort(by_weight, std::greater(), &Node::weight_ns);
  for (size_t i = count; i < by_weight.size(); ++i) by_weight[i]->total = nullptr;
  std::erase_if(nodes, [](const Node& node) { return node.total == nullptr; });
}

}  // namespace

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
  std::vector<Node> nodes = in_tree_order(totals);
  if (const size_t top = query.request.top; top != 0 && nodes.size() > top) {
    table.rows_left_out = nodes.size() - top;
    keep_heaviest(nodes, top);
  }

  GpuDoubts doubts;
  for (const Node& node : nodes) {
    const GpuTotal& total = *node.total;
    const int64_t depth = std::ranges::count(node.labels, capture::kLabelSeparator);
    table.branches.emplace_back(2 * depth, ' ');
    table.rows.push_back(
        {depth, total.name, name_of(total.kind), total.count, total.if_timed(total.total_ns),
         total.if_timed(total.total_ns / total.count), total.reliable(), label_path(node.labels)});
    add_count_cells(table.rows.back(), total.counts);
    doubts.add(total.doubts);
  }
  doubts.explain(table.notes);
  return table;
}

}  // namespace framelens::analysis
