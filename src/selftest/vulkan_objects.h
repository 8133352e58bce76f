// The pipelines, targets and buffers of the Vulkan self-test.
#pragma once

#include <array>

#include "selftest/bench.h"
#include "selftest/vulkan_device.h"

namespace framelens::selftest {

struct VulkanObjects {
  struct Program {
    VkPipelineBindPoint bind_point;
    VkShaderStageFlags stage;  // The one that loops, and is pushed the number of steps.
    VkPipelineLayout layout = nullptr;
    VkPipeline pipeline = nullptr;
  };

  // What one piece of a sequence writes to.
  struct Slot {
    VkImage image = nullptr;
    VkFramebuffer framebuffer = nullptr;
    VkBuffer buffer = nullptr;
    VkDescriptorSet descriptors = nullptr;
  };

  explicit VulkanObjects(const VulkanDevice& vk);

  VkRenderPass pass;
  Program drawing{VK_PIPELINE_BIND_POINT_GRAPHICS, VK_SHADER_STAGE_FRAGMENT_BIT};
  Program computing{VK_PIPELINE_BIND_POINT_COMPUTE, VK_SHADER_STAGE_COMPUTE_BIT};
  VkBuffer source;
  std::array<Slot, kPieces> slots;
};

}  // namespace framelens::selftest
