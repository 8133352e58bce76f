#include "analysis/call_tree.h"

#include <algorithm>
#include <unordered_map>

#include "analysis/tree_order.h"
#include "base/saturated.h"

namespace framelens::analysis {
namespace {

// Stands in for the callers that a stack did not reach.
constexpr uint32_t kMissingCallers = UINT32_MAX;

struct Node {
  uint32_t parent = 0;
  uint32_t function = 0;
  bool inlined = false;
  int64_t self = 0;
  int64_t total = 0;
};

// Node 0 is the root. A parent's index is always the lower.
std::vector<Node> merge_stacks(const model::Profile& profile, const SelectedSamples& samples,
                               bool top_down) {
  std::vector<Node> nodes(1);
  std::unordered_map<uint64_t, uint32_t> children;
  std::vector<std::pair<uint32_t, bool>> path;
  for (const StackCount& stack : samples.stacks) {
    path.clear();
    profile.for_each_frame(stack.stack, [&](const model::SourceFrame& frame, bool inlined) {
      path.emplace_back(frame.function, inlined);
    });
    if (!stack.complete || path.empty()) path.emplace_back(kMissingCallers, false);
    if (top_down) std::reverse(path.begin(), path.end());
    uint32_t node = 0;
    for (size_t i = 0; i < path.size(); ++i) {
      const auto [function, inlined] = path[i];
      const auto [entry, is_new] =
          children.try_emplace(uint64_t{node} << 32 | function, nodes.size());
      if (is_new) nodes.push_back({.parent = node, .function = function, .inlined = true});
      node = entry->second;
      nodes[node].inlined = nodes[node].inlined && inlined;
      add_saturated(nodes[node].total, stack.samples);
      if (i == (top_down ? path.size() - 1 : 0)) add_saturated(nodes[node].self, stack.samples);
    }
  }
  return nodes;
}

}  // namespace

Table call_tree(const model::Profile& profile, const SelectedSamples& samples, bool top_down,
                size_t top) {
  const std::vector<Node> nodes = merge_stacks(profile, samples, top_down);
  Table table{.columns = {{"total_share", Style::kShare},
                          {"total_samples", Style::kCount},
                          {"self_samples", Style::kCount},
                          {"depth", Style::kHidden},
                          {"function"},
                          {"module"},
                          {"parameters", Style::kHidden},
                          {"inlined", Style::kHidden},
                          {"scope_file"}}};
  std::vector<TreeNode> tree;
  tree.reserve(nodes.size());
  for (const Node& node : nodes) tree.push_back({node.parent, node.total});
  for (const TreeRow& item : tree_order(tree, top)) {
    const Node& node = nodes[item.node];
    const model::Function function = node.function == kMissingCallers
                                         ? model::Function{.name = "[incomplete stack]"}
                                         : profile.functions[node.function];
    table.rows.push_back({share_of(node.total, samples.total), node.total, node.self, item.depth,
                          function.name, module_cell(profile, function.module),
                          text_or_unknown(function.parameters), node.inlined,
                          text_or_unknown(function.scope_file)});
    table.branches.push_back(item.branch);
  }
  table.rows_left_out = nodes.size() - 1 - table.rows.size();
  return table;
}

}  // namespace framelens::analysis
