#include "analysis/thread_time.h"

#include <algorithm>
#include <span>

namespace framelens::analysis {
namespace {

using capture::ThreadState;
using State = Stretch::State;

// Walks a list that is in order of time.
template <typename Item>
class Cursor {
 public:
  Cursor(const std::vector<Item>& items, int64_t from_ns)
      : next_(std::ranges::lower_bound(items, from_ns, {}, &Item::time_ns)), end_(items.end()) {}

  // Passes all up to and including this time, and returns the last of them.
  const Item* take_until(int64_t time_ns) {
    const Item* last = nullptr;
    while (next_ != end_ && next_->time_ns <= time_ns) last = &*next_++;
    return last;
  }

 private:
  std::vector<Item>::const_iterator next_;
  std::vector<Item>::const_iterator end_;
};

class Walk {
 public:
  Walk(const model::Thread& thread, const Stretch& first, int64_t from_ns,
       const std::function<void(const Stretch&)>& visit)
      : visit_(visit),
        open_(first),
        wakeups_(thread.system.wakeups, from_ns),
        stacks_(thread.system.switch_stacks, from_ns),
        details_(thread.system.switch_details, from_ns),
        waits_(thread.system.waits, from_ns),
        gaps_(std::ranges::lower_bound(thread.system.unwatched_from_ns, from_ns),
              thread.system.unwatched_from_ns.end()) {}

  void take(const model::Switch& change) {
    close(change.time_ns, change.state == ThreadState::kRunning);
    Stretch next{.time = {.start_ns = change.time_ns}, .follows_switch = true, .cpu = change.cpu};
    const model::SwitchStack* stack = stacks_.take_until(change.time_ns);
    const model::SwitchDetail* detail = details_.take_until(change.time_ns);
    early_wakeup_ = wakeups_.take_until(change.time_ns);
    if (change.state == ThreadState::kRunning) {
      next.state = State::kRunning;
      next.migrated = open_.cpu && open_.cpu != change.cpu;
    } else {
      next.state = change.state == ThreadState::kPreempted ? State::kPreempted : State::kBlocked;
      next.stack = stack;
      next.detail = detail;
    }
    open_ = next;
  }

  void close(int64_t end_ns, bool runs_next) {
    if (!gaps_.empty() && gaps_.front() < end_ns) {
      const int64_t gap_ns = std::max(gaps_.front(), open_.time.start_ns);
      while (!gaps_.empty() && gaps_.front() < end_ns) gaps_ = gaps_.subspan(1);
      give_out(gap_ns, false);
      open_ = {.time = {.start_ns = gap_ns}};
    }
    give_out(end_ns, runs_next);
  }

 private:
  void give_out(int64_t end_ns, bool runs_next) {
    Stretch stretch = open_;
    stretch.time.end_ns = std::max(end_ns, stretch.time.start_ns);
    if (stretch.state == State::kBlocked) {
      const model::Wait* wait = waits_.take_until(end_ns);
      if (wait != nullptr && wait->time_ns >= stretch.time.start_ns) stretch.wait = wait;
      if (stretch.stack == nullptr) stretch.stack = stretch.wait;
      stretch.wakeup = wakeups_.take_until(end_ns);
      // A thread can be woken on its way off the core.
      if (stretch.wakeup == nullptr && runs_next) stretch.wakeup = early_wakeup_;
    }
    if (stretch.wakeup == nullptr) return visit_(stretch);
    Stretch woken = stretch;
    woken.state = State::kWoken;
    woken.follows_switch = false;
    woken.time.start_ns = stretch.time.end_ns =
        std::max(stretch.wakeup->time_ns, stretch.time.start_ns);
    visit_(stretch);
    visit_(woken);
  }

  const std::function<void(const Stretch&)>& visit_;
  Stretch open_;
  const model::Wakeup* early_wakeup_ = nullptr;
  Cursor<model::Wakeup> wakeups_;
  Cursor<model::SwitchStack> stacks_;
  Cursor<model::SwitchDetail> details_;
  Cursor<model::Wait> waits_;
  std::span<const int64_t> gaps_;
};

void add(ThreadTime& time, const Stretch& stretch, const Coverage& selected) {
  const int64_t length_ns = selected.within_ns(stretch.time);
  const int64_t begins = stretch.follows_switch && selected.contains(stretch.time.start_ns) ? 1 : 0;
  switch (stretch.state) {
    case State::kRunning:
      time.running_ns += length_ns;
      time.migrations += stretch.migrated ? begins : 0;
      break;
    case State::kPreempted:
      time.ready_ns += length_ns;
      time.preemptions += begins;
      break;
    case State::kBlocked:
      time.blocked_ns += length_ns;
      time.blocks += begins;
      break;
    case State::kWoken:
      time.ready_ns += length_ns;
      time.woken_ns += length_ns;
      break;
    case State::kUnknown:
      time.unknown_ns += length_ns;
      break;
  }
}

// Before its first switch a thread ran if that took it off a core. With no switch at all it either
// ran or slept throughout, and only one that runs gets sampled or ends.
Stretch first_stretch(const model::Capture& capture, const model::Thread& thread) {
  const auto& switches = thread.switches;
  const bool ran_first = switches.empty() ? thread.sampled || thread.end_ns.has_value()
                                          : switches[0].state != ThreadState::kRunning;
  Stretch first{.time = {.start_ns = thread.first_seen_ns.value_or(capture.time.start_ns)},
                .state = ran_first ? State::kRunning : State::kBlocked};
  if (ran_first && !switches.empty()) first.cpu = switches[0].cpu;
  return first;
}

}  // namespace

void for_each_stretch(const model::Capture& capture, const model::Thread& thread,
                      const std::function<void(const Stretch&)>& visit) {
  Walk walk(thread, first_stretch(capture, thread), INT64_MIN, visit);
  for (const model::Switch& change : thread.switches) walk.take(change);
  walk.close(thread.end_ns.value_or(capture.time.end_ns), false);
}

void for_each_stretch(const model::Capture& capture, const model::Thread& thread,
                      model::TimeRange range, const std::function<void(const Stretch&)>& visit) {
  const std::function<void(const Stretch&)> cut = [&](Stretch stretch) {
    stretch.time = stretch.time.clipped_to(range);
    if (stretch.time.duration_ns() > 0) visit(stretch);
  };
  // What describes a switch comes before it, so the walk starts one switch earlier than needed.
  const auto& switches = thread.switches;
  auto next = std::ranges::upper_bound(switches, range.start_ns, {}, &model::Switch::time_ns);
  const bool is_first = next - switches.begin() < 2;
  next = is_first ? switches.begin() : next - 2;
  Walk walk(
      thread,
      is_first ? first_stretch(capture, thread) : Stretch{.time = {.start_ns = next->time_ns}},
      is_first ? INT64_MIN : next->time_ns, cut);
  for (; next != switches.end(); ++next) {
    walk.take(*next);
    if (next->time_ns >= range.end_ns) return;
  }
  walk.close(thread.end_ns.value_or(capture.time.end_ns), false);
}

ThreadTime thread_time(const model::Capture& capture, const model::Thread& thread,
                       model::TimeRange range) {
  const Coverage selected(united({range}));
  ThreadTime time;
  for_each_stretch(capture, thread, [&](const Stretch& stretch) {
    add(time, stretch, selected);
    if (stretch.state == State::kBlocked || stretch.state == State::kUnknown) return;
    const model::TimeRange part = stretch.time.clipped_to(range);
    if (part.duration_ns() > 0) time.wanting_cpu.push_back(part);
  });
  return time;
}

ThreadTime thread_time(const model::Capture& capture, const model::Thread& thread,
                       const Coverage& selected) {
  ThreadTime time;
  for_each_stretch(capture, thread, [&](const Stretch& stretch) { add(time, stretch, selected); });
  return time;
}

int64_t selected_ns(const model::Interrupt& interrupt, const Coverage& selected) {
  return std::min(
      interrupt.self_ns,
      selected.within_ns({interrupt.time_ns, interrupt.time_ns + interrupt.duration_ns}));
}

bool was_recorded(const model::Capture& capture, std::string_view source) {
  const auto found = capture.sources.find(source);
  return found != capture.sources.end() && (found->second.state == capture::SourceState::kOn ||
                                            found->second.state == capture::SourceState::kPartial);
}

}  // namespace framelens::analysis
