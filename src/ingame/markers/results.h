// Publishes finished frames: the newest to the game, and each to the sessions.
#pragma once

#include "ingame/markers/device.h"

namespace framelens::markers {

class Results {
 public:
  Results(const Description& device, uint32_t max_milestones);

  bool has_memory() const { return !milestones_.empty() && !pointers_.empty() && !names_.empty(); }

  // Returns whether every milestone has a time.
  bool publish(const Frame& frame);
  const FramelensMilestoneFrame* last() const { return last_.size != 0 ? &last_ : nullptr; }

 private:
  void announce();
  void write_to_sessions();

  const Description& device_;
  uint32_t queue_;
  std::optional<uint64_t> announced_in_epoch_;
  HeapArray<FramelensMilestone> milestones_;
  HeapArray<const FramelensMilestone*> pointers_;
  HeapArray<Name> names_;
  FramelensMilestoneFrame last_{};
};

}  // namespace framelens::markers
