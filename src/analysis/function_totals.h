// The calls of hooked functions within a selection, summed by function.
#pragma once

#include <vector>

#include "analysis/query.h"
#include "analysis/table.h"

namespace framelens::analysis {

// A time less what the hooks added to it.
inline int64_t net_ns(uint64_t raw_ns, uint64_t cost_ns) {
  return raw_ns > cost_ns ? static_cast<int64_t>(std::min<uint64_t>(raw_ns - cost_ns, INT64_MAX))
                          : 0;
}

struct FunctionTotal : model::CallTotal {
  int64_t net_self_ns() const { return net_ns(self_ns, self_cost_ns); }
  int64_t net_total_ns() const { return std::max(net_ns(total_ns, total_cost_ns), net_self_ns()); }

  uint32_t thread = 0;  // Only if it is summed by thread.
};

// Whether a period of the recorder's counts as selected. One that the selection cuts is taken
// whole, if its middle is selected.
bool selects_period(const model::Capture& capture, model::TimeRange time,
                    const model::CallTotal& total);

// Sorted with the most self time first.
std::vector<FunctionTotal> function_totals(const model::Capture& capture,
                                           const Selection& selection, bool by_thread = false);

// Says what time the sums really cover, if that is not the selected one.
void note_cut_periods(const Query& query, Table& table);

// Whether --function lets a function of this name through.
bool is_asked_for(const Request& request, std::string_view name);

Cell hook_module_cell(const model::Calls& calls, uint32_t module);

}  // namespace framelens::analysis
