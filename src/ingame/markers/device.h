// What markers need of a graphics API. Only `place` may wait for the GPU, and only in an isolated
// OpenGL set.
#pragma once

#include <framelens/milestones.h>

#include "ingame/gpu/driver_key.h"
#include "ingame/markers/frame.h"
#include "ingame/markers/heap.h"
#include "ingame/markers/problems.h"
#include "wire/gpu_records.h"

namespace framelens::markers {

using Commands = VkCommandBuffer_T*;

// The game's options, with the defaults filled in.
struct Settings {
  // With those of the start and the closing marker.
  uint32_t queries_per_frame() const { return max_milestones + 2; }

  uint32_t method;
  bool isolated;
  uint32_t max_milestones;
  uint32_t max_frames;
  int64_t max_wait_ns;
};

struct Description {
  // Settles the method, once `valid_bits` is known. Polling in Vulkan needs the barriers that
  // isolate. In OpenGL only a wait does that, which the game must ask for.
  Problem choose_method(const Settings& settings, bool has_occlusion_queries) {
    polled = settings.method == FRAMELENS_METHOD_POLLED ||
             (settings.method == FRAMELENS_METHOD_AUTOMATIC && valid_bits == 0);
    isolated = settings.isolated || (polled && api == wire::GpuApi::kVulkan);
    if (polled) return has_occlusion_queries ? Problem::kNone : Problem::kNoOcclusionQueries;
    return valid_bits != 0 ? Problem::kNone : Problem::kNoTimestamps;
  }

  wire::GpuApi api = wire::GpuApi::kVulkan;
  gpu::Name name;
  gpu::DriverKey driver_key;
  uint32_t family = 0;
  uint32_t index = 0;
  bool software = false;
  bool calibrated = false;
  uint32_t valid_bits = 0;  // Of a timestamp.
  double ns_per_tick = 1;
  bool polled = false;
  bool isolated = false;
};

class Device : public OnHeap {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  const Description& description() const { return description_; }

  // Makes the queries of the frame's slot ready. The GPU has finished with them.
  virtual void begin_frame(Commands commands, const Frame& frame) = 0;
  // Sets `marker.placed`.
  virtual Problem place(Commands commands, const Frame& frame, Marker& marker) = 0;
  // Counting has begun unless there is a problem.
  virtual Problem begin_pixels(Commands commands, const Frame& frame, const Marker& marker) = 0;
  // Sets `marker.samples` if it is 0 and the API knows it, and clears it if the count is spoilt.
  virtual Problem end_pixels(Commands commands, const Frame& frame, Marker& marker) = 0;
  // Places the closing marker, and whatever brings the results to the CPU.
  virtual void end_frame(Commands commands, const Frame& frame) = 0;
  // Ends a frame that got no slot.
  virtual void skip_frame(Commands commands, uint64_t index) = 0;

  // For a polled marker that was placed.
  virtual bool has_passed(const Frame& frame, const Marker& marker) = 0;
  // Whether the GPU has run the frame, or never will.
  virtual bool is_over(const Frame& frame) = 0;
  // Fills in the ticks and counts of a frame that is over. False if it did not run.
  virtual bool read(const Frame& frame) = 0;
  // The present time in ticks, if the device is calibrated.
  virtual std::optional<uint64_t> read_clock() = 0;

 protected:
  Description description_;
};

// These set `device` unless there is a problem.
Problem open_vulkan(const FramelensVulkanQueue& queue, const Settings& settings,
                    std::unique_ptr<Device>& device);
Problem open_gl(FramelensGlLoader loader, const Settings& settings,
                std::unique_ptr<Device>& device);

}  // namespace framelens::markers
