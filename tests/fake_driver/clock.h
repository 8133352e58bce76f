// The fake GPU's clock. Lavapipe's timestamps are nanoseconds on CLOCK_MONOTONIC, and are converted
// wherever they leave their pool.
#pragma once

#include <vulkan/vulkan_core.h>

namespace fake {

bool clock_is_fake();
uint64_t ticks_at(int64_t time_ns);

// Records the conversion of timestamps that have just been copied. It runs on the GPU, so submits
// stay asynchronous, and no later command or reader sees the old values.
void record_new_ticks(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                      VkDeviceSize stride, uint32_t count);

}  // namespace fake
