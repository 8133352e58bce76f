#include "exports/stack_tree.h"

#include "analysis/call_graph.h"
#include "analysis/function_totals.h"
#include "analysis/sample_counts.h"
#include "base/saturated.h"
#include "base/text.h"
#include "timeline/groups.h"

namespace framelens::exports {
namespace {

// The formats spell out each path, so their size grows with the square of the depth.
constexpr uint32_t kMostExportedDepth = 5000;

class StackMerger {
 public:
  StackMerger(const analysis::Query& query, Stacks kind, bool with_lines)
      : capture_(query.capture), selection_(query.selection), with_lines_(with_lines) {
    tree_.kind = kind;
    if (kind == Stacks::kSamples) add_samples();
    if (kind == Stacks::kZones) add_zones();
    if (kind == Stacks::kCalls) add_calls();
  }

  StackTree take() { return std::move(tree_); }

 private:
  uint32_t child(uint32_t parent, StackFrame frame) {
    if (depths_[parent] == kMostExportedDepth) {
      tree_.is_cut = true;
      return parent;
    }
    if (!with_lines_) frame = {.name = frame.name, .is_thread = frame.is_thread};
    const auto [entry, is_new] = children_.try_emplace({parent, frame}, tree_.nodes.size());
    if (is_new) {
      tree_.nodes.push_back({parent, frame});
      depths_.push_back(depths_[parent] + 1);
    }
    return entry->second;
  }

  // Calls of the driver overlap the thread's own zones, so they stand apart.
  uint32_t root_of(uint32_t thread, bool is_of_driver = false) {
    const std::string_view name = capture_.threads[thread].name;
    return child(is_of_driver ? child(0, {.name = "[driver calls]", .is_thread = true}) : 0,
                 {.name = name.empty() ? "thread" : name, .is_thread = !is_of_driver});
  }

  void add_samples() {
    const model::Profile& profile = capture_.profile;
    const auto interval_ns = capture_.sample_interval_ns();
    tree_.has_times = interval_ns.has_value();
    std::vector<StackFrame> frames;
    for (const analysis::StackCount& stack : analysis::select_samples(profile, selection_).stacks) {
      frames.clear();
      profile.for_each_frame(stack.stack, [&](const model::SourceFrame& frame, bool /*inlined*/) {
        frames.push_back({profile.functions[frame.function].name, frame.file, frame.line});
      });
      if (frames.empty()) frames.push_back({profile.functions[0].name});
      uint32_t node = root_of(stack.thread);
      for (size_t i = frames.size(); i-- > 0;) node = child(node, frames[i]);
      tree_.nodes[node].count += stack.samples;
      add_saturated(tree_.nodes[node].self_ns, stack.samples * interval_ns.value_or(0));
    }
  }

  // As in the zones view, one that never finished has no time of its own.
  void add_zones() {
    std::unordered_map<uint64_t, uint32_t> known;  // By parent and site.
    for (const model::Track& track : capture_.tracks) {
      const analysis::Coverage time(selection_.ranges_of(track.thread));
      if (time.empty()) continue;
      const bool is_of_driver = timeline::is_of_driver_calls(capture_, track);
      std::vector<std::pair<model::Span, uint32_t>> open;
      for_each_span(track, time.bounds(), [&](const model::Span& span, const model::Span* parent) {
        const auto is_parent = [&](const model::Span& other) {
          return parent != nullptr && other.site == parent->site &&
                 other.time.start_ns == parent->time.start_ns &&
                 other.time.end_ns == parent->time.end_ns;
        };
        while (!open.empty() && !is_parent(open.back().first)) open.pop_back();
        const uint32_t above =
            open.empty() ? root_of(track.thread, is_of_driver) : open.back().second;
        uint32_t& node = known[uint64_t{above} << 32 | span.site];
        const model::Site& site = capture_.sites[span.site];
        if (node == 0) node = child(above, {site.name, site.file, site.line});
        open.emplace_back(span, node);
        if (!span.finished) return;
        const int64_t part_ns = time.within_ns(span.time);
        tree_.nodes[node].count += part_ns > 0 || time.contains(span.time.start_ns) ? 1 : 0;
        add_saturated(tree_.nodes[node].self_ns, part_ns);
        if (parent != nullptr && parent->finished)
          add_saturated(tree_.nodes[above].self_ns, -part_ns);
      });
    }
  }

  void add_calls() {
    const std::vector<analysis::CallNode> calls = analysis::call_graph(capture_.calls, selection_);
    std::vector<uint32_t> nodes(calls.size());
    for (size_t i = 1; i < calls.size(); ++i) {
      const model::HookFunction& function = capture_.calls.functions[calls[i].function];
      nodes[i] = child(nodes[calls[i].parent], {function.name, function.scope_file});
      tree_.nodes[nodes[i]].count += calls[i].calls;
      if (function.timing != capture::Timing::kTimed) continue;
      add_saturated(tree_.nodes[nodes[i]].self_ns,
                    analysis::net_ns(calls[i].self_ns, calls[i].self_cost_ps / 1000));
    }
  }

  const model::Capture& capture_;
  const analysis::Selection& selection_;
  bool with_lines_;
  StackTree tree_;
  std::vector<uint32_t> depths_{0};  // Of each node.
  std::map<std::pair<uint32_t, StackFrame>, uint32_t> children_;
};

}  // namespace

std::string StackTree::format_weight(int64_t weight) const {
  return kind == Stacks::kSamples ? count_of(weight, "sample") : format_duration(weight);
}

std::string StackTree::describe() const {
  int64_t count = 0;
  for (const StackNode& node : nodes) count += node.count;
  return count_of(count, kind == Stacks::kSamples ? "sample"
                         : kind == Stacks::kZones ? "zone"
                                                  : "call") +
         (is_cut ? fmt::format(", cut at a depth of {},", format_count(kMostExportedDepth)) : "");
}

Result<StackTree> stack_tree(const Job& job, bool with_lines) {
  using enum Stacks;
  for (const Stacks kind : {kSamples, kCalls, kZones}) {
    if (job.stacks.value_or(kind) != kind) continue;
    StackTree tree = StackMerger(job.query, kind, with_lines).take();
    if (std::ranges::any_of(tree.nodes, [&](const auto& node) { return tree.weight_of(node) > 0; }))
      return tree;
  }
  return fail("{}: there are no {} to export: see its sources view, or select more",
              printable(job.title),
              !job.stacks               ? "samples, calls or zones"
              : *job.stacks == kSamples ? "samples"
              : *job.stacks == kZones   ? "zones"
                                        : "calls of 'record --callgraph'");
}

}  // namespace framelens::exports
