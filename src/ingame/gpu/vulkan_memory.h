#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <optional>

namespace framelens::gpu {

// A memory type that the CPU can map and need not flush, with `preferred` too if there is one.
inline std::optional<uint32_t> mappable_memory_type(const VkPhysicalDeviceMemoryProperties& memory,
                                                    uint32_t allowed_types,
                                                    VkMemoryPropertyFlags preferred) {
  constexpr VkMemoryPropertyFlags kNeeded =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (const VkMemoryPropertyFlags wanted : {kNeeded | preferred, kNeeded}) {
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      const VkMemoryPropertyFlags flags = memory.memoryTypes[type].propertyFlags;
      if ((allowed_types >> type & 1) != 0 && (flags & wanted) == wanted) return type;
    }
  }
  return std::nullopt;
}

// For results that the GPU writes and the CPU reads.
inline std::optional<uint32_t> readable_memory_type(const VkPhysicalDeviceMemoryProperties& memory,
                                                    uint32_t allowed_types) {
  return mappable_memory_type(memory, allowed_types, VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
}

}  // namespace framelens::gpu
