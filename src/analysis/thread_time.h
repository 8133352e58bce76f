// Where a thread's time went, by its context switches.
#pragma once

#include <vector>

#include "model/capture.h"

namespace framelens::analysis {

struct ThreadTime {
  int64_t running_ns = 0;
  int64_t ready_ns = 0;    // Preempted, until it runs again.
  int64_t blocked_ns = 0;  // Including the wait for a core after waking, which only root can see.
  int64_t preemptions = 0;
  int64_t blocks = 0;
  std::vector<model::TimeRange> wanting_cpu;  // When it was running or ready.
};

ThreadTime thread_time(const model::Capture& capture, const model::Thread& thread,
                       model::TimeRange range);

// Whether the capture has context switches, so that a thread without any is telling.
bool has_switches(const model::Capture& capture);

}  // namespace framelens::analysis
