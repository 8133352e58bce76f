#include "analysis/call_tree.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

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
  std::vector<uint32_t> children;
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
      nodes[node].total += stack.samples;
      if (i == (top_down ? path.size() - 1 : 0)) nodes[node].self += stack.samples;
    }
  }
  return nodes;
}

// Gives each node its children, the heaviest first. Returns how many nodes were left out.
size_t link_heaviest(std::vector<Node>& nodes, size_t top) {
  std::vector<uint32_t> order(nodes.size() - 1);
  std::iota(order.begin(), order.end(), 1);
  std::stable_sort(order.begin(), order.end(),
                   [&](uint32_t a, uint32_t b) { return nodes[a].total > nodes[b].total; });
  if (top != 0 && top < order.size()) order.resize(top);
  for (const uint32_t index : order) nodes[nodes[index].parent].children.push_back(index);
  return nodes.size() - 1 - order.size();
}

}  // namespace

Table call_tree(const model::Profile& profile, const SelectedSamples& samples, bool top_down,
                size_t top) {
  std::vector<Node> nodes = merge_stacks(profile, samples, top_down);
  Table table{.columns = {{"total_share", Style::kShare},
                          {"total_samples", Style::kCount},
                          {"self_samples", Style::kCount},
                          {"depth", Style::kHidden},
                          {"function"},
                          {"module"},
                          {"parameters", Style::kHidden},
                          {"inlined", Style::kHidden},
                          {"scope_file"}}};
  table.rows_left_out = link_heaviest(nodes, top);

  // Only a fork indents, so that long chains of callers stay readable.
  struct Pending {
    uint32_t node;
    int depth;
    std::string branch;
    std::string below;
  };
  std::vector<Pending> pending{{0, -1, "", ""}};
  while (!pending.empty()) {
    const Pending item = std::move(pending.back());
    pending.pop_back();
    const Node& node = nodes[item.node];
    const bool draws = node.children.size() > 1;
    for (size_t i = node.children.size(); i-- > 0;) {
      const bool last = i + 1 == node.children.size();
      pending.push_back({node.children[i], item.depth + 1,
                         item.below + (draws ? (last ? "└ " : "├ ") : ""),
                         item.below + (draws ? (last ? "  " : "│ ") : "")});
    }
    if (item.node == 0) continue;
    const model::Function function = node.function == kMissingCallers
                                         ? model::Function{.name = "[incomplete stack]"}
                                         : profile.functions[node.function];
    table.rows.push_back({share_of(node.total, samples.total), node.total, node.self, item.depth,
                          function.name, module_cell(profile, function.module),
                          text_or_unknown(function.parameters), node.inlined,
                          text_or_unknown(function.scope_file)});
    table.branches.push_back(item.branch);
  }
  return table;
}

}  // namespace framelens::analysis
