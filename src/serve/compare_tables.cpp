// Two captures side by side.
#include "analysis/call_tree.h"
#include "analysis/frame_stats.h"
#include "analysis/tree_order.h"
#include "base/text.h"
#include "regress/diff.h"
#include "serve/replies.h"

namespace framelens::serve {
namespace {

// The top-down trees of both captures, joined by the names along each path.
class JoinedTree {
 public:
  struct Node {
    uint32_t parent = 0;
    std::string function;
    std::array<double, 2> total_ns{};  // Before and after.
  };

  // Per frame, if `per_frame`, and then without start-up.
  void add(size_t side, const analysis::Query& query, bool per_frame) {
    analysis::Selection selection = query.selection;
    double sample_ns = query.capture.sample_interval_ns().value_or(0);
    if (per_frame) {
      const analysis::FrameStats stats = *analysis::frame_stats(query);
      selection.time = stats.time;
      sample_ns /= static_cast<double>(stats.indexes.back() - stats.indexes.front() + 1);
    }
    const model::Profile& profile = query.capture.profile;
    const analysis::Table tree =
        analysis::call_tree(profile, analysis::select_samples(profile, selection), true, 0);
    std::vector<uint32_t> path{0};
    for (size_t row = 0; row < tree.rows.size(); ++row) {
      path.resize(std::get<int64_t>(tree.at(row, "depth").value) + 1);
      const auto& function = std::get<std::string>(tree.at(row, "function").value);
      const auto [entry, is_new] = children_.try_emplace({path.back(), function}, nodes.size());
      if (is_new) nodes.push_back({path.back(), function});
      path.push_back(entry->second);
      nodes[entry->second].total_ns[side] +=
          sample_ns * static_cast<double>(std::get<int64_t>(tree.at(row, "total_samples").value));
    }
  }

  std::vector<Node> nodes{Node{}};

 private:
  std::map<std::pair<uint32_t, std::string>, uint32_t> children_;
};

}  // namespace

Result<analysis::Table> diff_table(const analysis::Query& before, const analysis::Query& after) {
  constexpr double kThreshold = 0.05;
  const auto earlier = regress::measure(before);
  if (!earlier) return fail("the earlier capture: {}", earlier.error().message);
  const auto later = regress::measure(after);
  if (!later) return later.error();
  analysis::Table table = regress::compare({&*earlier, 1}, {&*later, 1}, kThreshold).table;
  for (const std::string& doubt : earlier->doubts)
    table.notes.push_back("the earlier capture: " + doubt);
  for (const std::string& doubt : later->doubts) table.notes.push_back("this capture: " + doubt);
  return table;
}

Result<analysis::Table> flame_diff_table(const analysis::Query& before,
                                         const analysis::Query& after) {
  using analysis::Style;
  const bool per_frame = before.frames.size() > 1 && after.frames.size() > 1;
  const auto stats = analysis::frame_stats(after);
  if (per_frame && (!stats || !analysis::frame_stats(before)))
    return fail("captures are compared per frame, so select some frames after start-up");
  JoinedTree joined;
  joined.add(0, before, per_frame);
  joined.add(1, after, per_frame);
  std::vector<analysis::TreeNode> tree;
  tree.reserve(joined.nodes.size());
  for (const JoinedTree::Node& node : joined.nodes)
    tree.push_back({node.parent, std::llround(node.total_ns[0]) + std::llround(node.total_ns[1])});
  analysis::Table table{.columns = {{"before_ns", Style::kDuration},
                                    {"after_ns", Style::kDuration},
                                    {"depth", Style::kHidden},
                                    {"function"}}};
  for (analysis::TreeRow& row : analysis::tree_order(tree, after.request.top)) {
    const JoinedTree::Node& node = joined.nodes[row.node];
    table.rows.push_back(
        {std::llround(node.total_ns[0]), std::llround(node.total_ns[1]), row.depth, node.function});
    table.branches.push_back(std::move(row.branch));
  }
  table.rows_left_out = joined.nodes.size() - 1 - table.rows.size();
  table.notes.push_back(fmt::format(
      "sampled CPU time {}; a small change may be noise, which the table of changes tells",
      per_frame ? fmt::format("per frame, here of frames {} to {}", stats->indexes.front(),
                              stats->indexes.back())
                : "in all, since a capture has no frames"));
  return table;
}

}  // namespace framelens::serve
