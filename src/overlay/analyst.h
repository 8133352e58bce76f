// Looks into the latest moments of the recording, with the analyses that `report` has.
#pragma once

#include <span>

#include "analysis/hitches/slow_frames.h"
#include "analysis/query.h"
#include "overlay/frame_history.h"
#include "overlay/load_meter.h"
#include "overlay/services.h"
#include "overlay/stack_library.h"

namespace framelens::overlay {

// For one thread.
class Analyst {
 public:
  Analyst(FrameHistory& history, const Services& services)
      : history_(history), services_(services) {}

  // The rings' records up to `flushed_ns` have been handed to the writer.
  const Findings& look(int64_t flushed_ns);

 private:
  struct Suspect {
    HitchNote note;
    int64_t context_ns;  // From here on lie the frames to compare it with.
  };

  std::vector<Suspect> find_hitches(std::span<const model::Frame> frames, int64_t flushed_ns);
  void explain(std::vector<Suspect> suspects, const analysis::Query* query);

  FrameHistory& history_;
  const Services& services_;
  StackLibrary stacks_;
  LoadMeter meter_;
  int64_t judged_ns_ = 0;
  std::vector<HitchNote> worst_;  // Each is worse than all that came after it.
  Findings findings_;
};

}  // namespace framelens::overlay
