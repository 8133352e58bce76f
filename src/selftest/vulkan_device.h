// A Vulkan device with one queue, from a loader that is opened at run time.
#pragma once

#include <vulkan/vulkan.h>

#include <string>
#include <string_view>

// clang-format off
#define FRAMELENS_SELFTEST_VULKAN_FUNCTIONS(X) \
  X(vkAllocateCommandBuffers) X(vkAllocateDescriptorSets) X(vkAllocateMemory) \
  X(vkBeginCommandBuffer) X(vkBindBufferMemory) X(vkBindImageMemory) \
  X(vkCmdBeginDebugUtilsLabelEXT) X(vkCmdBeginRenderPass) X(vkCmdBindDescriptorSets) \
  X(vkCmdBindPipeline) X(vkCmdCopyBuffer) X(vkCmdDispatch) X(vkCmdDraw) \
  X(vkCmdEndDebugUtilsLabelEXT) X(vkCmdEndRenderPass) X(vkCmdFillBuffer) X(vkCmdPipelineBarrier) \
  X(vkCmdPushConstants) X(vkCreateBuffer) X(vkCreateCommandPool) X(vkCreateComputePipelines) \
  X(vkCreateDescriptorPool) X(vkCreateDescriptorSetLayout) X(vkCreateDevice) X(vkCreateFence) \
  X(vkCreateFramebuffer) X(vkCreateGraphicsPipelines) X(vkCreateImage) X(vkCreateImageView) \
  X(vkCreatePipelineLayout) X(vkCreateRenderPass) X(vkCreateShaderModule) X(vkDeviceWaitIdle) \
  X(vkEndCommandBuffer) X(vkEnumeratePhysicalDevices) X(vkGetBufferMemoryRequirements) \
  X(vkGetDeviceQueue) X(vkGetImageMemoryRequirements) X(vkGetPhysicalDeviceMemoryProperties) \
  X(vkGetPhysicalDeviceProperties) X(vkGetPhysicalDeviceQueueFamilyProperties) X(vkQueueSubmit) \
  X(vkResetCommandPool) X(vkResetFences) X(vkSetDebugUtilsObjectNameEXT) \
  X(vkUpdateDescriptorSets) X(vkWaitForFences)
// clang-format on

namespace framelens::selftest {

// Ends the program unless `result` is a success.
void check(VkResult result, const char* what);

// It and all that is made from it last until the program ends.
struct VulkanDevice {
  explicit VulkanDevice(std::string_view key);

  VkDeviceMemory allocate(const VkMemoryRequirements& needs) const;
  void name(VkObjectType type, void* object, const std::string& text) const;

#define FRAMELENS_DECLARE(function) PFN_##function function = nullptr;
  FRAMELENS_SELFTEST_VULKAN_FUNCTIONS(FRAMELENS_DECLARE)
#undef FRAMELENS_DECLARE

  VkPhysicalDevice physical = nullptr;
  uint32_t family = 0;
  VkDevice device = nullptr;
  VkQueue queue = nullptr;
};

}  // namespace framelens::selftest
