#include <algorithm>

#include "analysis/frame_stats.h"
#include "analysis/function_totals.h"
#include "analysis/hook_status.h"
#include "analysis/views.h"
#include "base/text.h"

namespace framelens::analysis {
namespace {

// The sums over the whole frames of the selection, which leaves out start-up.
class PerFrame {
 public:
  PerFrame(const Query& query, bool by_thread) {
    const std::optional<FrameStats> stats = frame_stats(query);
    if (!stats) return;
    frames_ = static_cast<int64_t>(stats->indexes.back() - stats->indexes.front() + 1);
    for (const FunctionTotal& total :
         function_totals(query.capture, {stats->time, query.selection.threads}, by_thread)) {
      totals_[{total.thread, total.hook_function}] = total;
    }
  }

  // Calls, total time and self time.
  std::array<Cell, 3> of(const FunctionTotal& whole, bool timed) {
    if (frames_ == 0) return {};
    const FunctionTotal& total = totals_[{whole.thread, whole.hook_function}];
    const Cell calls = static_cast<double>(total.calls) / static_cast<double>(frames_);
    if (!timed) return {calls};
    return {calls, total.net_total_ns() / frames_, total.net_self_ns() / frames_};
  }

 private:
  int64_t frames_ = 0;
  std::map<std::pair<uint32_t, uint32_t>, FunctionTotal> totals_;
};

void note_tiny_functions(const model::Calls& calls, std::span<const FunctionTotal> totals,
                         Table& table) {
  const auto cost_ns = static_cast<uint64_t>(hook_cost_ns(calls));
  uint64_t all = 0;
  uint64_t tiny = 0;
  for (const FunctionTotal& total : totals) {
    all += total.calls;
    if (total.sum_ns < total.finished * cost_ns) tiny += total.calls;
  }
  if (tiny < 100'000 || tiny < all / 4) return;
  table.notes.push_back(fmt::format(
      "{} of the calls are of functions that take less time than a hook, so their times are rough; "
      "--count-tiny and --count-only GLOB count without timing",
      format_share(static_cast<double>(tiny) / static_cast<double>(all))));
}

}  // namespace

Table functions_view(const Query& query) {
  const model::Calls& calls = query.capture.calls;
  const bool by_thread = query.request.grouping == SampleGrouping::kThread;
  Table table{.columns = {{"calls", Style::kCount},
                          {"total_ns", Style::kDuration},
                          {"self_ns", Style::kDuration},
                          {"mean_ns", Style::kDuration},
                          {"min_ns", Style::kHidden},
                          {"max_ns", Style::kDuration},
                          {"calls_per_frame", Style::kHidden},
                          {"total_per_frame_ns", Style::kHidden},
                          {"self_per_frame_ns", Style::kDuration},
                          {"function"},
                          {"module"},
                          {"untimed"},
                          {"raw_total_ns", Style::kHidden},
                          {"raw_self_ns", Style::kHidden},
                          {"unfinished", Style::kHidden},
                          {"parameters", Style::kHidden},
                          {"scope_file", Style::kHidden},
                          {"symbol", Style::kHidden},
                          {"address", Style::kHidden}}};
  if (by_thread) {
    table.columns.insert(table.columns.end(), {{"thread"}, {"tid"}, {"pid", Style::kHidden}});
  }
  const std::vector<FunctionTotal> totals =
      function_totals(query.capture, query.selection, by_thread);
  PerFrame per_frame(query, by_thread);
  for (const FunctionTotal& total : totals) {
    const model::HookFunction& function = calls.functions[total.hook_function];
    if (!is_asked_for(query.request, function.name)) continue;
    const bool timed = function.timing == capture::Timing::kTimed;
    const auto if_timed = [&](auto value) { return timed ? Cell(value) : Cell(); };
    const auto if_finished = [&](uint64_t value) { return total.finished > 0 ? value : Cell(); };
    const auto [frame_calls, frame_total, frame_self] = per_frame.of(total, timed);
    std::vector<Cell> row{
        total.calls,
        if_timed(total.net_total_ns()),
        if_timed(total.net_self_ns()),
        if_finished(std::max(total.sum_ns / std::max<uint64_t>(total.finished, 1), total.min_ns)),
        if_finished(total.min_ns),
        if_finished(total.max_ns),
        frame_calls,
        frame_total,
        frame_self,
        function.name,
        hook_module_cell(calls, function.module),
        timed ? Cell() : reason_of(function.timing).word,
        if_timed(total.total_ns),
        if_timed(total.self_ns),
        total.unfinished,
        text_or_unknown(function.parameters),
        text_or_unknown(function.scope_file),
        text_or_unknown(function.symbol),
        function.address};
    const model::Thread& thread = query.capture.threads[total.thread];
    if (by_thread) row.insert(row.end(), {text_or_unknown(thread.name), thread.tid, thread.pid});
    table.rows.push_back(std::move(row));
  }
  note_cut_periods(query, table);
  note_tiny_functions(calls, totals, table);
  return table;
}

Table unhooked_view(const Query& query) {
  const model::Calls& calls = query.capture.calls;
  Table table{.columns = {{"function"},
                          {"module"},
                          {"reason"},
                          {"parameters", Style::kHidden},
                          {"address", Style::kHidden},
                          {"detail", Style::kProse}}};
  std::vector<model::UnhookedFunction> functions = calls.unhooked;
  std::ranges::stable_sort(functions, {}, &model::UnhookedFunction::reason);
  const auto add_functions = [&](bool chosen_by_user) {
    for (const model::UnhookedFunction& function : functions) {
      if ((function.reason >= capture::Unhooked::kExcluded) != chosen_by_user) continue;
      if (!is_asked_for(query.request, function.name)) continue;
      const Reason reason = reason_of(function.reason);
      table.rows.push_back({function.name, hook_module_cell(calls, function.module), reason.word,
                            text_or_unknown(function.parameters), function.address, reason.detail});
    }
  };
  add_functions(false);
  for (const model::HookModule& module : calls.modules) {
    if (module.state == capture::ModuleHooks::kHooked || query.request.function) continue;
    const Reason reason = reason_of(module.state);
    table.rows.push_back({{}, file_name_of(module.path), reason.word, {}, {}, reason.detail});
  }
  add_functions(true);
  return table;
}

}  // namespace framelens::analysis
