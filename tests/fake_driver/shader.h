// The fake driver's one compute shader, which converts timestamps or just takes time.
#pragma once

#include "driver.h"

namespace fake {

// The push constants of fake.comp.
struct Job {
  VkDeviceAddress address;  // Of the first timestamp, or 0. Each group converts one.
  uint64_t stride;
  int64_t wrap_ns;
  double ticks_per_ns;
  uint64_t mask;
  uint64_t garbage_factor;
  uint32_t busy_rounds;
};

// It puts the buffer's compute pipeline back, but not its push constants.
void record_shader(VkCommandBuffer commands, uint32_t groups, const Job& job);

// A pipeline of that shader, for the caller to own.
VkPipeline make_pipeline(Device& device);
void destroy_shader(Device& device);

}  // namespace fake
