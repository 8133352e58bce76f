#include <map>

#include "analysis/uninstrumented.h"
#include "analysis/views.h"

namespace framelens::analysis {

Table processes_view(const Query& query) {
  std::map<uint32_t, int64_t> threads;
  for (const model::Thread& thread : query.capture.threads) ++threads[thread.pid];
  std::map<uint32_t, std::string_view> why_not;
  for (const Uninstrumented& each : uninstrumented_programs(query.capture))
    why_not[each.pid] = each.why;
  Table table{.columns = {{"name"},
                          {"pid"},
                          {"parent"},
                          {"start_ns", Style::kTime},
                          {"end_ns", Style::kTime},
                          {"threads", Style::kCount},
                          {"not_instrumented"}}};
  for (const auto& [pid, process] : query.capture.processes) {
    const model::TimeRange life{process.start_ns.value_or(0), process.end_ns.value_or(INT64_MAX)};
    if (life.clipped_to(query.selection.time).duration_ns() == 0) continue;
    table.rows.push_back({text_or_unknown(process.name), pid, process.parent, process.start_ns,
                          process.end_ns, threads[pid], text_or_unknown(why_not[pid])});
  }
  return table;
}

}  // namespace framelens::analysis
