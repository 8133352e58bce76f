#include <cmath>
#include <map>

#include "analysis/views.h"

namespace framelens::analysis {

Table counters_view(const Query& query) {
  struct Summary {
    int64_t count = 0;
    double sum = 0;
    double min = NAN;
    double max = NAN;
    double last = 0;
  };
  std::map<std::pair<std::string_view, uint32_t>, Summary> summaries;
  for (const model::CounterValue& counter : query.capture.counters) {
    if (!query.selection.time.contains(counter.time_ns)) continue;
    Summary& summary = summaries[{counter.name, counter.pid}];
    summary = {summary.count + 1, summary.sum + counter.value,
               std::fmin(summary.min, counter.value), std::fmax(summary.max, counter.value),
               counter.value};
  }
  Table table{
      .columns = {
          {"name"}, {"pid"}, {"count", Style::kCount}, {"min"}, {"mean"}, {"max"}, {"last"}}};
  for (const auto& [key, summary] : summaries) {
    table.rows.push_back({key.first, key.second, summary.count, summary.min,
                          summary.sum / static_cast<double>(summary.count), summary.max,
                          summary.last});
  }
  return table;
}

}  // namespace framelens::analysis
