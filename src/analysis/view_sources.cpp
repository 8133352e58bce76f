#include "analysis/source_status.h"
#include "analysis/views.h"
#include "base/text.h"

namespace framelens::analysis {

Table sources_view(const Query& query) {
  Table table{.columns = {{"source"},
                          {"state"},
                          {"records", Style::kCount},
                          {"lost", Style::kCount},
                          {"detail", Style::kProse}}};
  for (SourceStatus& status : source_statuses(query.capture)) {
    status.warnings.insert(status.warnings.end(), status.remarks.begin(), status.remarks.end());
    table.rows.push_back({status.name, status.state, status.records, status.lost,
                          text_or_unknown(join(status.warnings, "; "))});
  }
  return table;
}

}  // namespace framelens::analysis
