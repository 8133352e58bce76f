#include <algorithm>
#include <array>

#include "analysis/views.h"

namespace framelens::analysis {

Table switches_view(const Query& query) {
  std::vector<std::pair<const model::Switch*, const model::Thread*>> switches;
  for (uint32_t index = 0; index < query.capture.threads.size(); ++index) {
    const model::Thread& thread = query.capture.threads[index];
    for (const model::Switch& change : thread.switches) {
      if (query.selection.has(change.time_ns, index)) switches.emplace_back(&change, &thread);
    }
  }
  std::stable_sort(switches.begin(), switches.end(), [](const auto& a, const auto& b) {
    return a.first->time_ns < b.first->time_ns;
  });

  constexpr std::array<std::string_view, 3> kStates{"running", "preempted", "blocked"};
  Table table{.columns = {{"time_ns", Style::kTime}, {"cpu"}, {"state"}, {"tid"}, {"thread"}}};
  for (const auto& [change, thread] : switches) {
    table.rows.push_back({change->time_ns, change->cpu, kStates[static_cast<size_t>(change->state)],
                          thread->tid, text_or_unknown(thread->name)});
  }
  return table;
}

}  // namespace framelens::analysis
