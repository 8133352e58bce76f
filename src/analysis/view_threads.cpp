#include <algorithm>

#include "analysis/thread_time.h"
#include "analysis/views.h"

namespace framelens::analysis {

Table threads_view(const Query& query) {
  const model::Capture& capture = query.capture;
  std::vector<int64_t> samples(capture.threads.size());
  for (const model::Sample& sample : capture.profile.samples) {
    if (query.selection.time.contains(sample.time_ns)) ++samples[sample.thread];
  }
  std::vector<std::pair<uint32_t, ThreadTime>> times;
  for (uint32_t index = 1; index < capture.threads.size(); ++index) {
    if (!query.selection.has_thread(index)) continue;
    times.emplace_back(index, thread_time(capture, capture.threads[index], query.selection.time));
  }
  const bool known = has_switches(capture);
  std::stable_sort(times.begin(), times.end(), [&](const auto& a, const auto& b) {
    return known ? a.second.running_ns > b.second.running_ns : samples[a.first] > samples[b.first];
  });

  Table table{.columns = {{"name"},
                          {"pid"},
                          {"tid"},
                          {"running_ns", Style::kDuration},
                          {"ready_ns", Style::kDuration},
                          {"blocked_ns", Style::kDuration},
                          {"preemptions", Style::kCount},
                          {"blocks", Style::kCount},
                          {"samples", Style::kCount}}};
  const auto if_known = [&](int64_t value) { return known ? Cell(value) : Cell(); };
  for (const auto& [index, time] : times) {
    const model::Thread& thread = capture.threads[index];
    table.rows.push_back(
        {text_or_unknown(thread.name), thread.pid, thread.tid, if_known(time.running_ns),
         if_known(time.ready_ns), if_known(time.blocked_ns), if_known(time.preemptions),
         if_known(time.blocks), capture.profile.samples.empty() ? Cell() : Cell(samples[index])});
  }
  if (known)
    table.notes.emplace_back(
        "ready is time preempted; the wait for a core after waking counts as blocked");
  return table;
}

}  // namespace framelens::analysis
