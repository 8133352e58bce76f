#include "analysis/function_totals.h"

#include <algorithm>
#include <unordered_map>

#include "base/text.h"

namespace framelens::analysis {

bool selects_period(const model::Capture& capture, model::TimeRange time,
                    const model::CallTotal& total) {
  return !capture.has_spans || time.contains(total.start_ns + (total.time_ns - total.start_ns) / 2);
}

std::vector<FunctionTotal> function_totals(const model::Capture& capture,
                                           const Selection& selection, bool by_thread) {
  std::vector<FunctionTotal> totals;
  std::unordered_map<uint64_t, size_t> indexes;
  capture.calls.for_each_total([&](const model::CallTotal& total) {
    const uint32_t thread = capture.calls.tracks[total.call_track].thread;
    if (!selection.has_thread(thread) || !selects_period(capture, selection.time, total)) return;
    const uint32_t group = by_thread ? thread : 0;
    const auto [entry, is_new] =
        indexes.try_emplace(uint64_t{group} << 32 | total.hook_function, totals.size());
    if (is_new) totals.push_back({{{.hook_function = total.hook_function}}, group});
    totals[entry->second].add(total);
  });
  std::ranges::stable_sort(totals, std::greater(), [](const FunctionTotal& total) {
    return std::pair(total.net_self_ns(), total.calls);
  });
  return totals;
}

void note_cut_periods(const Query& query, Table& table) {
  if (!query.request.from_ns && !query.request.to_ns) return;
  const model::Capture& capture = query.capture;
  model::TimeRange covered{INT64_MAX, 0};
  capture.calls.for_each_total([&](const model::CallTotal& total) {
    if (!selects_period(capture, query.selection.time, total)) return;
    covered = {std::min(covered.start_ns, total.start_ns), std::max(covered.end_ns, total.time_ns)};
  });
  const auto seconds = [&](int64_t time_ns) {
    return static_cast<double>(time_ns - capture.time.start_ns) / 1e9;
  };
  table.notes.push_back(
      "calls are summed by frame, or by second where there are no frames, so this covers " +
      (covered.end_ns == 0 ? "nothing"
                           : fmt::format("{:.3f} s to {:.3f} s", seconds(covered.start_ns),
                                         seconds(covered.end_ns))));
}

bool is_asked_for(const Request& request, std::string_view name) {
  return !request.function || matches_glob(*request.function, name);
}

Cell hook_module_cell(const model::Calls& calls, uint32_t module) {
  return module == 0 ? Cell() : Cell(file_name_of(calls.modules[module].path));
}

}  // namespace framelens::analysis
