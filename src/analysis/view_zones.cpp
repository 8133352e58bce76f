#include "analysis/views.h"
#include "analysis/zone_totals.h"

namespace framelens::analysis {

Table zones_view(const Query& query) {
  Table table{.columns = {{"name"},
                          {"count", Style::kCount},
                          {"total_ns", Style::kDuration},
                          {"self_ns", Style::kDuration},
                          {"mean_ns", Style::kDuration},
                          {"min_ns", Style::kHidden},
                          {"max_ns", Style::kDuration},
                          {"unfinished", Style::kHidden},
                          {"function", Style::kHidden},
                          {"file", Style::kPath},
                          {"line"}}};
  for (const ZoneTotal& zone : zone_totals(query.capture, query.selection)) {
    const auto if_finished = [&](int64_t value) { return zone.count > 0 ? Cell(value) : Cell(); };
    table.rows.push_back(
        {zone.site->name, zone.count, if_finished(zone.total_ns), if_finished(zone.self_ns),
         if_finished(zone.sum_ns / std::max<int64_t>(zone.count, 1)), if_finished(zone.min_ns),
         if_finished(zone.max_ns), zone.unfinished, text_or_unknown(zone.site->function),
         text_or_unknown(zone.site->file), unknown_if_zero(zone.site->line)});
  }
  return table;
}

}  // namespace framelens::analysis
