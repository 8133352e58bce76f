#include "analysis/thread_time.h"

#include <algorithm>

namespace framelens::analysis {

using capture::ThreadState;

ThreadTime thread_time(const model::Capture& capture, const model::Thread& thread,
                       model::TimeRange range) {
  ThreadTime time;
  const auto spend = [&](ThreadState state, model::TimeRange stretch) {
    stretch = stretch.clipped_to(range);
    if (stretch.duration_ns() == 0) return;
    if (state == ThreadState::kBlocked) {
      time.blocked_ns += stretch.duration_ns();
      return;
    }
    (state == ThreadState::kRunning ? time.running_ns : time.ready_ns) += stretch.duration_ns();
    time.wanting_cpu.push_back(stretch);
  };

  // Before its first switch a thread ran if that took it off a core. With no switch at all it
  // either ran or slept throughout, and only one that runs gets sampled or ends.
  const auto& switches = thread.switches;
  const bool ran_first = switches.empty() ? thread.sampled || thread.end_ns.has_value()
                                          : switches[0].state != ThreadState::kRunning;
  ThreadState state = ran_first ? ThreadState::kRunning : ThreadState::kBlocked;
  int64_t since_ns = thread.first_seen_ns.value_or(capture.time.start_ns);
  for (const model::Switch& change : switches) {
    spend(state, {since_ns, change.time_ns});
    state = change.state;
    since_ns = change.time_ns;
    if (!range.contains(change.time_ns)) continue;
    time.preemptions += state == ThreadState::kPreempted ? 1 : 0;
    time.blocks += state == ThreadState::kBlocked ? 1 : 0;
  }
  spend(state, {since_ns, thread.end_ns.value_or(capture.time.end_ns)});
  return time;
}

bool has_switches(const model::Capture& capture) {
  const auto source = capture.sources.find(capture::source::kSwitches);
  return source != capture.sources.end() &&
         (source->second.state == capture::SourceState::kOn ||
          source->second.state == capture::SourceState::kPartial);
}

}  // namespace framelens::analysis
