// The input of flamegraph.pl: "thread;main;update 42". It has no way to quote a semicolon.
#include "base/text.h"
#include "exports/stack_tree.h"
#include "exports/writers.h"

namespace framelens::exports {

Result<std::string> write_folded(const Job& job, Output& output) {
  const auto tree = stack_tree(job, false);
  if (!tree) return tree.error();
  std::vector<std::string> names;
  for (const StackNode& node : tree->nodes) {
    std::ranges::replace(names.emplace_back(printable(node.frame.name)), ';', ':');
  }
  std::vector<uint32_t> path;
  for (uint32_t index = 1; index < tree->nodes.size(); ++index) {
    const int64_t weight = tree->weight_of(tree->nodes[index]);
    if (weight <= 0) continue;
    for (uint32_t node = index; node != 0; node = tree->nodes[node].parent) path.push_back(node);
    for (; !path.empty(); path.pop_back()) {
      output.add(names[path.back()]);
      output.add(path.size() > 1 ? ";" : fmt::format(" {}\n", weight));
    }
  }
  return tree->describe();
}

}  // namespace framelens::exports
