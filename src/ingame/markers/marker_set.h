// One queue's milestones: checks the game's calls, keeps its unfinished frames in order, and polls.
#pragma once

#include "ingame/markers/device.h"
#include "ingame/markers/results.h"

namespace framelens::markers {

// <framelens/milestones.h> describes the functions.
class MarkerSet : public OnHeap {
 public:
  MarkerSet(std::unique_ptr<Device> device, const Settings& settings);
  MarkerSet(const MarkerSet&) = delete;
  MarkerSet& operator=(const MarkerSet&) = delete;
  ~MarkerSet();

  bool has_memory() const { return !frames_.empty() && !markers_.empty() && results_.has_memory(); }

  void begin_frame(Commands commands);
  void mark(Commands commands, uint32_t place, const char* name);
  void begin_pixels(Commands commands, uint32_t place, uint32_t samples);
  void end_pixels(Commands commands, const char* name);
  void end_frame(Commands commands);
  void collect() { take_finished(settings_.max_wait_ns); }

  const FramelensMilestoneFrame* last_frame() const { return results_.last(); }
  Problem take_problem();

 private:
  struct Bracket {
    Commands commands;
    Marker marker;
    bool counting;
    uint32_t nested;  // Brackets within it, which are refused.
  };

  bool is_vulkan() const { return device_->description().api == wire::GpuApi::kVulkan; }
  bool is_polled() const { return device_->description().polled; }
  Frame& unfinished(uint32_t age) const { return frames_[(oldest_ + age) % frames_.size()]; }

  void report(Problem problem);
  void lose(uint32_t milestones, Problem problem);
  Problem check_call(Commands commands) const;
  Problem check_room(const Marker& marker) const;

  void add(Commands commands, const Marker& marker, const char* name);
  void drop_bracket(Commands commands);
  void abandon_frame();

  void poll(const Frame& frame);
  bool wait_for(const Frame& frame, int64_t wait_ns);
  void settle(Frame& frame, bool over);
  void take_finished(int64_t wait_ns);

  std::unique_ptr<Device> device_;
  Settings settings_;
  Results results_;
  Problem problem_ = Problem::kNone;

  // A ring of the frames whose queries the GPU may still use.
  HeapArray<Frame> frames_;
  HeapArray<Marker> markers_;
  uint32_t oldest_ = 0;
  uint32_t unfinished_ = 0;

  uint64_t frames_begun_ = 0;
  bool in_frame_ = false;
  Frame* open_ = nullptr;  // Null also in a frame that got no slot.
  std::optional<Bracket> bracket_;

  // Only the newest frame is polled.
  uint32_t first_unseen_ = 0;
  int64_t last_miss_ns_ = 0;
};

}  // namespace framelens::markers
