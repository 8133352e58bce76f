// The functions, query pools and mapped buffer that Vulkan markers use.
#pragma once

#include <vulkan/vulkan_core.h>

#include "ingame/markers/device.h"

namespace framelens::markers {

// clang-format off
#define FRAMELENS_MARKER_FUNCTIONS(X)                                                        \
  X(AllocateMemory) X(BindBufferMemory) X(CmdBeginQuery) X(CmdCopyQueryPoolResults)          \
  X(CmdEndQuery) X(CmdFillBuffer) X(CmdPipelineBarrier) X(CmdResetQueryPool)                 \
  X(CmdWriteTimestamp) X(CreateBuffer) X(CreateQueryPool) X(DestroyBuffer)                   \
  X(DestroyQueryPool) X(FreeMemory) X(GetBufferMemoryRequirements) X(MapMemory)
// clang-format on

class VulkanObjects {
 public:
  VulkanObjects() = default;
  VulkanObjects(const VulkanObjects&) = delete;
  VulkanObjects& operator=(const VulkanObjects&) = delete;
  ~VulkanObjects();

  // Fills in `description`. Each pool gets `queries`, and the buffer `bytes` of zeros.
  Problem create(const FramelensVulkanQueue& queue, const Settings& settings, uint32_t queries,
                 VkDeviceSize bytes, Description& description);

#define FRAMELENS_DECLARE(name) PFN_vk##name name = nullptr;
  FRAMELENS_MARKER_FUNCTIONS(FRAMELENS_DECLARE)
#undef FRAMELENS_DECLARE
  PFN_vkGetCalibratedTimestampsEXT GetCalibratedTimestamps = nullptr;  // May stay null.

  VkDevice device{};
  VkQueryPool markers{};  // Timestamps, or occlusion queries if polled.
  VkQueryPool pixels{};   // Null if `why_no_pixels`.
  Problem why_no_pixels = Problem::kNone;
  VkBuffer buffer{};
  void* mapped = nullptr;  // Coherent.

 private:
  bool load(const FramelensVulkanQueue& queue);
  Problem describe(const FramelensVulkanQueue& queue, const Settings& settings,
                   Description& description);
  bool create_pool(VkQueryType type, uint32_t queries, VkQueryPool& pool) const;
  bool create_buffer(VkPhysicalDevice physical, VkDeviceSize bytes);
  void name_buffer(const FramelensVulkanQueue& queue) const;

  PFN_vkGetPhysicalDeviceProperties get_properties_ = nullptr;
  PFN_vkGetPhysicalDeviceQueueFamilyProperties get_families_ = nullptr;
  PFN_vkGetPhysicalDeviceMemoryProperties get_memory_ = nullptr;
  VkDeviceMemory memory_{};
};

}  // namespace framelens::markers
