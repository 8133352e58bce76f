// Judges a GPU time by the self-test of the driver that gave it.
#pragma once

#include <bitset>

#include "model/gpu.h"

namespace framelens::model {

// Which of passes, dispatches and transfers a submit holds.
struct WorkKinds {
  static WorkKinds all();
  void add(capture::GpuKind kind);

  std::bitset<capture::kGpuChecks> checks;  // That test each kind by itself.
};

Trust trust_of(const GpuSpan& span, WorkKinds in_submit, const GpuQueue& queue);
Trust trust_of(const GpuMilestone& milestone, const GpuQueue& queue);

}  // namespace framelens::model
