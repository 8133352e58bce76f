#include <algorithm>

#include "analysis/call_graph.h"
#include "analysis/function_totals.h"
#include "analysis/tree_order.h"
#include "analysis/views.h"

namespace framelens::analysis {
namespace {

int64_t net_self_ns(const CallNode& node) { return net_ns(node.self_ns, node.self_cost_ps / 1000); }
int64_t net_total_ns(const CallNode& node) {
  return std::max(net_ns(node.total_ns, node.total_cost_ps / 1000), net_self_ns(node));
}

Cell if_timed(const model::HookFunction& function, Cell time) {
  return function.timing == capture::Timing::kTimed ? std::move(time) : Cell();
}

std::vector<TreeRow> rows_of(const std::vector<CallNode>& nodes, size_t top) {
  std::vector<TreeNode> tree(nodes.size());
  for (size_t i = nodes.size(); i-- > 1;) {
    // Taking the cost off may leave a caller with less than its callee.
    tree[i] = {nodes[i].parent, std::max(tree[i].weight, net_total_ns(nodes[i]))};
    tree[nodes[i].parent].weight = std::max(tree[nodes[i].parent].weight, tree[i].weight);
  }
  return tree_order(tree, top);
}

// The trees beneath the functions that are asked for, merged.
std::vector<CallNode> rooted_at(const Query& query, const std::vector<CallNode>& nodes) {
  std::vector<bool> is_root;
  is_root.reserve(query.capture.calls.functions.size());
  for (const model::HookFunction& function : query.capture.calls.functions) {
    is_root.push_back(is_asked_for(query.request, function.name));
  }
  std::vector<CallNode> merged(1);
  std::vector<uint32_t> new_index(nodes.size());
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> children;
  for (size_t i = 1; i < nodes.size(); ++i) {
    const CallNode& node = nodes[i];
    const uint32_t parent = new_index[node.parent];
    if (parent == 0 && !is_root[node.function]) continue;
    const auto [entry, is_new] = children.try_emplace({parent, node.function}, merged.size());
    if (is_new) merged.push_back({parent, node.function});
    CallNode& sum = merged[new_index[i] = entry->second];
    sum.calls += node.calls;
    sum.self_ns += node.self_ns;
    sum.total_ns += node.total_ns;
    sum.self_cost_ps += node.self_cost_ps;
    sum.total_cost_ps += node.total_cost_ps;
  }
  return merged;
}

Table as_tree(const Query& query, std::vector<CallNode> nodes) {
  const model::Calls& calls = query.capture.calls;
  if (query.request.function) nodes = rooted_at(query, nodes);
  Table table{.columns = {{"calls", Style::kCount},
                          {"total_ns", Style::kDuration},
                          {"self_ns", Style::kDuration},
                          {"raw_total_ns", Style::kHidden},
                          {"depth", Style::kHidden},
                          {"function"},
                          {"module"},
                          {"parameters", Style::kHidden}}};
  for (TreeRow& row : rows_of(nodes, query.request.top)) {
    const CallNode& node = nodes[row.node];
    const model::HookFunction& function = calls.functions[node.function];
    table.rows.push_back({node.calls, if_timed(function, net_total_ns(node)),
                          if_timed(function, net_self_ns(node)), if_timed(function, node.total_ns),
                          row.depth, function.name, hook_module_cell(calls, function.module),
                          text_or_unknown(function.parameters)});
    table.branches.push_back(std::move(row.branch));
  }
  table.rows_left_out = nodes.size() - 1 - table.rows.size();
  return table;
}

// In each, `parent` is the calling function. A recursion's time counts once.
std::vector<CallNode> edges_of(const std::vector<CallNode>& nodes) {
  struct Edge {
    CallNode sum;
    int open = 0;
  };
  std::map<std::pair<uint32_t, uint32_t>, Edge> edges;
  std::vector<Edge*> path;
  for (const TreeRow& row : rows_of(nodes, 0)) {
    for (; std::ssize(path) > row.depth; path.pop_back()) --path.back()->open;
    const CallNode& node = nodes[row.node];
    const uint32_t caller = nodes[node.parent].function;
    Edge& edge =
        edges.try_emplace({caller, node.function}, Edge{{caller, node.function}}).first->second;
    path.push_back(&edge);
    edge.sum.calls += node.calls;
    edge.sum.self_ns += node.self_ns;
    edge.sum.self_cost_ps += node.self_cost_ps;
    if (edge.open++ > 0) continue;
    edge.sum.total_ns += node.total_ns;
    edge.sum.total_cost_ps += node.total_cost_ps;
  }
  std::vector<CallNode> sums;
  sums.reserve(edges.size());
  for (const auto& [functions, edge] : edges) sums.push_back(edge.sum);
  return sums;
}

Table as_edges(const Query& query, const std::vector<CallNode>& nodes) {
  const model::Calls& calls = query.capture.calls;
  Table table{.columns = {{"calls", Style::kCount},
                          {"total_ns", Style::kDuration},
                          {"self_ns", Style::kDuration},
                          {"raw_total_ns", Style::kHidden},
                          {"caller"},
                          {"callee"},
                          {"caller_module", Style::kHidden},
                          {"callee_module", Style::kHidden},
                          {"caller_parameters", Style::kHidden},
                          {"callee_parameters", Style::kHidden}}};
  const auto is_asked = [&](uint32_t function) {
    return function != 0 && is_asked_for(query.request, calls.functions[function].name);
  };
  const Request& request = query.request;
  const bool may_lack_the_call = request.frames || request.from_ns || request.thread;
  std::vector<CallNode> edges = edges_of(nodes);
  std::erase_if(edges, [&](const CallNode& edge) {
    // The recorder folds a very long chain of tail calls, which joins two that never met.
    const bool is_fold = edge.calls == 0 && !may_lack_the_call;
    return is_fold || (!is_asked(edge.function) && !is_asked(edge.parent));
  });
  // The callers of a function come before its callees.
  std::ranges::stable_sort(edges, std::greater(), [&](const CallNode& edge) {
    return std::tuple(is_asked(edge.function), net_total_ns(edge), edge.calls);
  });
  for (const CallNode& edge : edges) {
    const model::HookFunction& caller = calls.functions[edge.parent];
    const model::HookFunction& callee = calls.functions[edge.function];
    table.rows.push_back({edge.calls, if_timed(callee, net_total_ns(edge)),
                          if_timed(callee, net_self_ns(edge)), if_timed(callee, edge.total_ns),
                          edge.parent != 0 ? Cell(caller.name) : Cell(), callee.name,
                          hook_module_cell(calls, caller.module),
                          hook_module_cell(calls, callee.module),
                          text_or_unknown(caller.parameters), text_or_unknown(callee.parameters)});
  }
  return table;
}

// Lists calls in the order of each thread, and only counts those beyond the rows that are wanted.
class SpanLister final : public model::CallVisitor {
 public:
  SpanLister(const Query& query, Table& table)
      : query_(query), table_(table), open_(query.capture.calls.tracks.size()) {
    for (const model::HookFunction& function : query.capture.calls.functions) {
      is_asked_.push_back(!is_asked_.empty() && is_asked_for(query.request, function.name));
    }
  }

  void turn_to(uint32_t track, bool after_gap) override {
    track_ = track;
    if (after_gap) open_[track].clear();
  }

  void begin(uint32_t id, capture::CallStart start, int64_t time_ns) override {
    const model::Calls& calls = query_.capture.calls;
    const size_t depth = open_[track_].size();
    open_[track_].emplace_back();
    if (!is_asked_[id] || !query_.selection.has(time_ns, calls.tracks[track_].thread)) return;
    if (table_.rows.size() == query_.request.top && query_.request.top != 0) {
      ++table_.rows_left_out;
      return;
    }
    const model::HookFunction& function = calls.functions[id];
    const model::Thread& thread = query_.capture.threads[calls.tracks[track_].thread];
    if (function.timing == capture::Timing::kTimed) open_[track_].back() = table_.rows.size();
    table_.rows.push_back({time_ns,
                           {},
                           depth,
                           function.name,
                           hook_module_cell(calls, function.module),
                           thread.tid,
                           start == capture::CallStart::kResumed});
  }

  void end(int64_t time_ns) override {
    if (const std::optional<size_t> index = open_[track_].back()) {
      std::vector<Cell>& row = table_.rows[*index];
      row[1] = time_ns - std::get<int64_t>(row[0].value);
    }
    open_[track_].pop_back();
  }

 private:
  const Query& query_;
  Table& table_;
  std::vector<bool> is_asked_;
  std::vector<std::vector<std::optional<size_t>>> open_;  // By track, the rows that await an end.
  uint32_t track_ = 0;
};

Table with_hint(const Query& query, Table table) {
  if (query.capture.info_or_empty(capture::info::kHooks) == capture::kFunctionsMode) {
    table.notes.emplace_back("--functions keeps only sums: record with --callgraph for each call");
  }
  return table;
}

}  // namespace

Table callgraph_view(const Query& query) {
  std::vector<CallNode> nodes = call_graph(query.capture.calls, query.selection);
  return with_hint(query, query.request.grouping == SampleGrouping::kTopDown
                              ? as_tree(query, std::move(nodes))
                              : as_edges(query, nodes));
}

Table call_spans_view(const Query& query) {
  Table table{.columns = {{"start_ns", Style::kTime},
                          {"raw_duration_ns", Style::kDuration},
                          {"depth"},
                          {"function"},
                          {"module"},
                          {"tid"},
                          {"resumed", Style::kHidden}}};
  SpanLister lister(query, table);
  query.capture.calls.for_each_call(lister);
  std::ranges::stable_sort(table.rows, {},
                           [](const auto& row) { return std::get<int64_t>(row[0].value); });
  return with_hint(query, std::move(table));
}

}  // namespace framelens::analysis
