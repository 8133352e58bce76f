// Puts the nodes of a tree in the order of its rows, and draws its branches.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace framelens::analysis {

// Node 0 is the root, which gets no row. A parent has a lower index than its children, and is no
// lighter.
struct TreeNode {
  uint32_t parent = 0;
  int64_t weight = 0;
};

struct TreeRow {
  uint32_t node;
  int depth;
  std::string branch;
};

// The `top` heaviest nodes, or all for 0. Each is followed by its children, the heaviest first.
std::vector<TreeRow> tree_order(std::span<const TreeNode> nodes, size_t top);

}  // namespace framelens::analysis
