// The time of each thread, and of each core.
#include <algorithm>
#include <map>

#include "analysis/thread_time.h"
#include "analysis/views.h"
#include "base/saturated.h"
#include "base/text.h"

namespace framelens::analysis {
namespace {

namespace source = capture::source;

struct InterruptTime {
  void add(const model::Interrupt& interrupt, const Coverage& selected) {
    (interrupt.kind == capture::InterruptKind::kSoftirq ? soft_ns : hard_ns) +=
        selected_ns(interrupt, selected);
  }

  int64_t hard_ns = 0;
  int64_t soft_ns = 0;
};

struct ThreadTotal {
  uint32_t thread;
  ThreadTime time;
  InterruptTime interrupts;
};

struct CoreTotal {
  int64_t running_ns = 0;
  int64_t runs = 0;
  int64_t preemptions = 0;
  int64_t migrations = 0;
  InterruptTime interrupts;
  std::map<uint32_t, int64_t> by_thread_ns;
};

Cell if_recorded(const Query& query, std::string_view name, const Cell& value) {
  return was_recorded(query.capture, name) ? value : Cell();
}

// A thread that never left its core has no switch to tell which that was.
std::map<uint32_t, uint32_t> sampled_cores(const model::Capture& capture) {
  std::map<uint32_t, uint32_t> cores;
  for (const model::Sample& sample : capture.profile.samples) {
    if (capture.threads[sample.thread].switches.empty()) cores[sample.thread] = sample.cpu;
  }
  return cores;
}

std::map<std::optional<uint32_t>, CoreTotal> core_totals(const Query& query) {
  const model::Capture& capture = query.capture;
  const std::map<uint32_t, uint32_t> sampled = sampled_cores(capture);
  std::map<std::optional<uint32_t>, CoreTotal> cores;
  for (uint32_t index = 1; index < capture.threads.size(); ++index) {
    const Coverage selected(query.selection.ranges_of(index));
    for (const model::Interrupt& interrupt : capture.threads[index].system.interrupts) {
      cores[interrupt.cpu].interrupts.add(interrupt, selected);
    }
    if (!has_switches(capture)) continue;
    for_each_stretch(capture, capture.threads[index], [&](const Stretch& stretch) {
      const bool begins = stretch.follows_switch && selected.contains(stretch.time.start_ns);
      if (stretch.state == Stretch::State::kPreempted && begins) ++cores[stretch.cpu].preemptions;
      const int64_t length_ns = selected.within_ns(stretch.time);
      if (stretch.state != Stretch::State::kRunning || length_ns == 0) return;
      CoreTotal& core = cores[sampled.contains(index) ? sampled.at(index) : stretch.cpu];
      add_saturated(core.running_ns, length_ns);
      core.by_thread_ns[index] += length_ns;
      ++core.runs;
      core.migrations += stretch.migrated && begins ? 1 : 0;
    });
  }
  return cores;
}

}  // namespace

Table threads_view(const Query& query) {
  const model::Capture& capture = query.capture;
  std::vector<int64_t> samples(capture.threads.size());
  for (const model::Sample& sample : capture.profile.samples) {
    if (query.selection.has(sample.time_ns, sample.thread)) ++samples[sample.thread];
  }
  std::vector<ThreadTotal> totals;
  for (uint32_t index = 1; index < capture.threads.size(); ++index) {
    if (!query.selection.has_thread(index)) continue;
    const model::Thread& thread = capture.threads[index];
    const Coverage selected(query.selection.ranges_of(index));
    totals.push_back({index, thread_time(capture, thread, selected)});
    for (const auto& each : thread.system.interrupts) totals.back().interrupts.add(each, selected);
  }
  const bool known = has_switches(capture);
  std::ranges::stable_sort(totals, std::greater(), [&](const ThreadTotal& total) {
    return known ? total.time.running_ns : samples[total.thread];
  });

  Table table{.columns = {{"name"},
                          {"pid"},
                          {"tid"},
                          {"running_ns", Style::kDuration},
                          {"ready_ns", Style::kDuration},
                          {"blocked_ns", Style::kDuration},
                          {"preemptions", Style::kCount},
                          {"blocks", Style::kCount},
                          {"samples", Style::kCount},
                          {"migrations", Style::kHidden},
                          {"woken_ns", Style::kDuration},
                          {"interrupt_ns", Style::kDuration},
                          {"softirq_ns", Style::kDuration},
                          {"unrecorded_ns", Style::kDuration}}};
  const bool has_gaps = known && std::ranges::any_of(totals, [](const ThreadTotal& total) {
                          return total.time.unknown_ns > 0;
                        });
  for (const auto& [index, time, interrupts] : totals) {
    const model::Thread& thread = capture.threads[index];
    const bool watched =
        known && (time.unknown_ns == 0 || time.running_ns + time.ready_ns + time.blocked_ns > 0);
    const auto if_known = [&](const Cell& value) { return watched ? value : Cell(); };
    table.rows.push_back(
        {text_or_unknown(thread.name), thread.pid, thread.tid, if_known(time.running_ns),
         if_known(time.ready_ns), if_known(time.blocked_ns), if_known(time.preemptions),
         if_known(time.blocks), capture.profile.samples.empty() ? Cell() : Cell(samples[index]),
         if_known(time.migrations), if_known(if_recorded(query, source::kWakeups, time.woken_ns)),
         if_known(if_recorded(query, source::kInterrupts, interrupts.hard_ns)),
         if_known(if_recorded(query, source::kSoftirqs, interrupts.soft_ns)),
         has_gaps ? Cell(time.unknown_ns) : Cell()});
  }
  if (known) {
    table.notes.emplace_back(
        was_recorded(capture, source::kWakeups)
            ? "ready is time preempted, and the wait for a core after waking, which is woken"
            : "ready is time preempted; the wait for a core after waking counts as blocked");
  }
  if (has_gaps) table.notes.emplace_back("unrecorded is time that no merged capture tells of");
  return table;
}

Table cores_view(const Query& query) {
  const model::Capture& capture = query.capture;
  auto cores = core_totals(query);
  // Where some cores are offline, the numbers of the others are not known.
  const uint32_t count =
      parse_number<uint16_t>(capture.info_or_empty(capture::info::kCores)).value_or(0);
  if (has_switches(capture) && (cores.empty() || cores.rbegin()->first < count)) {
    for (uint32_t cpu = 0; cpu < count; ++cpu) cores.try_emplace(cpu);
  }

  Table table{.columns = {{"cpu"},
                          {"running_ns", Style::kDuration},
                          {"share", Style::kShare},
                          {"threads", Style::kCount},
                          {"runs", Style::kCount},
                          {"preemptions", Style::kCount},
                          {"migrations", Style::kCount},
                          {"interrupt_ns", Style::kDuration},
                          {"softirq_ns", Style::kDuration},
                          {"busiest_thread"}}};
  const int64_t whole_ns = query.selection.time.clipped_to(capture.time).duration_ns();
  const auto if_known = [&](const Cell& value) { return has_switches(capture) ? value : Cell(); };
  for (const auto& [cpu, core] : cores) {
    const auto busiest = std::ranges::max_element(core.by_thread_ns, {},
                                                  [](const auto& entry) { return entry.second; });
    table.rows.push_back(
        {cpu, if_known(core.running_ns), if_known(share_of(core.running_ns, whole_ns)),
         if_known(core.by_thread_ns.size()), if_known(core.runs), if_known(core.preemptions),
         if_known(core.migrations),
         if_recorded(query, source::kInterrupts, core.interrupts.hard_ns),
         if_recorded(query, source::kSoftirqs, core.interrupts.soft_ns),
         core.by_thread_ns.empty() ? Cell() : Cell(thread_label(capture.threads[busiest->first]))});
  }
  table.notes.emplace_back(
      "only recorded threads count: for the rest of the time a core was idle or ran others");
  return table;
}

}  // namespace framelens::analysis
