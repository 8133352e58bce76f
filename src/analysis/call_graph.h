// The calls of a selection, merged into a tree: one node for each path from a thread's first call.
#pragma once

#include <vector>

#include "analysis/query.h"

namespace framelens::analysis {

struct CallNode {
  uint32_t parent = 0;
  uint32_t function = 0;
  int64_t calls = 0;  // That began in the selection.
  // Within the selection, and with the hooks' cost.
  uint64_t self_ns = 0;
  uint64_t total_ns = 0;
  uint64_t self_cost_ps = 0;
  uint64_t total_cost_ps = 0;
};

// Node 0 is the root, and a parent's index is always the lower.
std::vector<CallNode> call_graph(const model::Calls& calls, const Selection& selection);

}  // namespace framelens::analysis
