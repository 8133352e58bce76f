// Enables the features that counting needs on a device that the game is about to create.
#pragma once

#include <vulkan/vulkan_core.h>

#include <memory_resource>

namespace framelens::vulkan {

struct CountingFeatures {
  bool pixels;      // occlusionQueryPrecise
  bool statistics;  // pipelineStatisticsQuery
};

// Edits `info`, a copy of the game's, with structures made in `memory`. Returns what it now
// enables.
CountingFeatures enable_counting(const VkPhysicalDeviceFeatures& supported,
                                 VkDeviceCreateInfo& info, std::pmr::memory_resource& memory);

}  // namespace framelens::vulkan
