#include <algorithm>
#include <array>
#include <map>

#include "analysis/thread_time.h"
#include "analysis/views.h"
#include "base/saturated.h"

namespace framelens::analysis {
namespace {

struct InterruptTotal {
  int64_t count = 0;
  int64_t total_ns = 0;
  int64_t max_ns = 0;
  std::map<uint32_t, int64_t> by_thread_ns;
};

std::string_view name_of(capture::InterruptKind kind) {
  constexpr std::array<std::string_view, 3> kNames{"device", "core", "softirq"};
  return kNames[static_cast<size_t>(kind)];
}

void add_notes(const Query& query, Table& table) {
  if (table.rows.empty()) return;
  table.notes.emplace_back("only those that took a core from a recorded thread are seen");
  if (!was_recorded(query.capture, capture::source::kInterrupts)) {
    table.notes.emplace_back("a softirq's time includes the interrupts within it");
  } else if (was_recorded(query.capture, capture::source::kSamples)) {
    table.notes.emplace_back(
        "local_timer includes one interrupt for each of our samples: record with --no-samples to "
        "see it without them");
  }
}

}  // namespace

Table interrupts_view(const Query& query) {
  const model::Capture& capture = query.capture;
  using Key = std::tuple<capture::InterruptKind, uint32_t, std::string_view>;
  std::map<Key, InterruptTotal> totals;
  for (uint32_t index = 1; index < capture.threads.size(); ++index) {
    const Coverage selected(query.selection.ranges_of(index));
    for (const model::Interrupt& interrupt : capture.threads[index].system.interrupts) {
      const int64_t time_ns = selected_ns(interrupt, selected);
      if (time_ns == 0 && !selected.contains(interrupt.time_ns)) continue;
      InterruptTotal& total = totals[{interrupt.kind, interrupt.number, interrupt.name}];
      ++total.count;
      add_saturated(total.total_ns, time_ns);
      total.max_ns = std::max(total.max_ns, time_ns);
      total.by_thread_ns[index] += time_ns;
    }
  }
  std::vector<std::pair<Key, InterruptTotal>> sorted(totals.begin(), totals.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const auto& entry) { return entry.second.total_ns; });

  Table table{.columns = {{"kind"},
                          {"name"},
                          {"number"},
                          {"count", Style::kCount},
                          {"total_ns", Style::kDuration},
                          {"max_ns", Style::kDuration},
                          {"most_hit_thread"}}};
  for (const auto& [key, total] : sorted) {
    const auto [kind, number, name] = key;
    const auto most = std::ranges::max_element(total.by_thread_ns, {},
                                               [](const auto& entry) { return entry.second; });
    table.rows.push_back({name_of(kind), text_or_unknown(name), number, total.count, total.total_ns,
                          total.max_ns, thread_label(capture.threads[most->first])});
  }
  add_notes(query, table);
  return table;
}

Table interrupt_spans_view(const Query& query) {
  std::vector<std::pair<const model::Interrupt*, const model::Thread*>> all;
  for (uint32_t index = 1; index < query.capture.threads.size(); ++index) {
    const model::Thread& thread = query.capture.threads[index];
    for (const model::Interrupt& interrupt : thread.system.interrupts) {
      if (query.selection.has(interrupt.time_ns, index)) all.emplace_back(&interrupt, &thread);
    }
  }
  std::ranges::stable_sort(all, {}, [](const auto& entry) { return entry.first->time_ns; });

  Table table{.columns = {{"start_ns", Style::kTime},
                          {"duration_ns", Style::kDuration},
                          {"self_ns", Style::kDuration},
                          {"cpu"},
                          {"kind"},
                          {"name"},
                          {"number", Style::kHidden},
                          {"tid"},
                          {"thread"}}};
  for (const auto& [interrupt, thread] : all) {
    table.rows.push_back({interrupt->time_ns, interrupt->duration_ns, interrupt->self_ns,
                          interrupt->cpu, name_of(interrupt->kind),
                          text_or_unknown(interrupt->name), interrupt->number, thread->tid,
                          text_or_unknown(thread->name)});
  }
  add_notes(query, table);
  return table;
}

}  // namespace framelens::analysis
