// Samples, zones or hooked calls, merged by their paths.
#pragma once

#include "exports/export.h"

namespace framelens::exports {

struct StackFrame {
  auto operator<=>(const StackFrame&) const = default;

  std::string_view name;
  std::string_view file;
  uint32_t line = 0;
  bool is_thread = false;  // Samples and zones hang from their thread's name.
};

struct StackNode {
  uint32_t parent = 0;
  StackFrame frame;
  int64_t count = 0;  // Samples that end here, or calls.
  int64_t self_ns = 0;
};

struct StackTree {
  // Samples, or else nanoseconds.
  int64_t weight_of(const StackNode& node) const {
    return kind == Stacks::kSamples ? node.count : node.self_ns;
  }
  std::string format_weight(int64_t weight) const;
  std::string describe() const;

  Stacks kind{};
  bool has_times = true;
  bool is_cut = false;              // What lay too deep counts for the deepest frame that was kept.
  std::vector<StackNode> nodes{1};  // The root first. A parent's index is always the lower.
};

// Without lines, all frames of one name are the same. It fails if the selection has no stacks.
Result<StackTree> stack_tree(const Job& job, bool with_lines);

}  // namespace framelens::exports
