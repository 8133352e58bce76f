// Where a thread's time went, by its context switches and wakeups.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "analysis/selection.h"
#include "model/capture.h"

namespace framelens::analysis {

// A part of a thread's life in one state.
struct Stretch {
  enum class State {
    kRunning,
    kPreempted,
    kBlocked,  // Without a wakeup, this lasts until the thread runs.
    kWoken,    // Ready after a wakeup. It follows a kBlocked, which may be empty.
    kUnknown,
  };

  model::TimeRange time;
  State state = State::kUnknown;
  bool follows_switch = false;  // It does not begin with the recording, a gap or a wakeup.
  bool migrated = false;        // It runs, on another core than the last time.
  std::optional<uint32_t> cpu;  // That it runs on, or has left.
  // Off a core, each of these is there if it was recorded.
  const model::Wakeup* wakeup = nullptr;
  const model::SwitchStack* stack = nullptr;
  const model::SwitchDetail* detail = nullptr;
  const model::Wait* wait = nullptr;  // It gives the stack too, if the switch has none.
};

// In order of time, and without gaps.
void for_each_stretch(const model::Capture& capture, const model::Thread& thread,
                      const std::function<void(const Stretch&)>& visit);

// The same for those that reach into `range`, cut to it. It seeks in logarithmic time.
void for_each_stretch(const model::Capture& capture, const model::Thread& thread,
                      model::TimeRange range, const std::function<void(const Stretch&)>& visit);

struct ThreadTime {
  int64_t running_ns = 0;
  int64_t ready_ns = 0;  // Preempted or woken, until it runs.
  int64_t woken_ns = 0;  // The second of those.
  int64_t blocked_ns = 0;
  int64_t unknown_ns = 0;
  int64_t preemptions = 0;
  int64_t blocks = 0;
  int64_t migrations = 0;
  std::vector<model::TimeRange> wanting_cpu;  // Running or ready. Only given for a single range.
};

ThreadTime thread_time(const model::Capture& capture, const model::Thread& thread,
                       model::TimeRange range);
ThreadTime thread_time(const model::Capture& capture, const model::Thread& thread,
                       const Coverage& selected);

// The selected part of an interrupt's own time.
int64_t selected_ns(const model::Interrupt& interrupt, const Coverage& selected);

// Whether a source was on, so that a thread without any of its records is telling.
bool was_recorded(const model::Capture& capture, std::string_view source);
inline bool has_switches(const model::Capture& capture) {
  return was_recorded(capture, capture::source::kSwitches);
}

}  // namespace framelens::analysis
