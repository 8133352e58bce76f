// A loader for the markers that makes the driver look like one that lavapipe is not.
#pragma once

#include <vulkan/vulkan_core.h>

#include <optional>

struct VulkanFakes {
  std::optional<uint32_t> valid_bits;
  std::optional<VkQueueFlags> queue_flags;
  bool no_calibration = false;
  bool no_memory = false;
};
extern VulkanFakes vulkan_fakes;

PFN_vkVoidFunction faking_vulkan_loader(VkInstance instance, const char* name);
