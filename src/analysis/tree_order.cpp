#include "analysis/tree_order.h"

#include <algorithm>
#include <numeric>

namespace framelens::analysis {

std::vector<TreeRow> tree_order(std::span<const TreeNode> nodes, size_t top) {
  std::vector<uint32_t> order(nodes.size() - 1);
  std::iota(order.begin(), order.end(), 1);
  std::stable_sort(order.begin(), order.end(),
                   [&](uint32_t a, uint32_t b) { return nodes[a].weight > nodes[b].weight; });
  if (top != 0 && top < order.size()) order.resize(top);
  std::vector<std::vector<uint32_t>> children_of(nodes.size());
  for (const uint32_t index : order) children_of[nodes[index].parent].push_back(index);

  // Only a fork indents, so that long chains of callers stay readable. No screen is this wide.
  constexpr size_t kWidestIndent = 512;
  struct Pending {
    TreeRow row;
    std::string below;
  };
  std::vector<TreeRow> rows;
  std::vector<Pending> pending{{{0, -1, ""}, ""}};
  while (!pending.empty()) {
    Pending item = std::move(pending.back());
    pending.pop_back();
    const std::vector<uint32_t>& children = children_of[item.row.node];
    const bool draws = children.size() > 1 && item.below.size() < kWidestIndent;
    for (size_t i = children.size(); i-- > 0;) {
      const bool last = i + 1 == children.size();
      pending.push_back(
          {{children[i], item.row.depth + 1, item.below + (draws ? (last ? "└ " : "├ ") : "")},
           item.below + (draws ? (last ? "  " : "│ ") : "")});
    }
    if (item.row.node != 0) rows.push_back(std::move(item.row));
  }
  return rows;
}

}  // namespace framelens::analysis
