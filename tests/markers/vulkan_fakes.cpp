#include "vulkan_fakes.h"

#include <string_view>

VulkanFakes vulkan_fakes;

namespace {

void get_families(VkPhysicalDevice physical, uint32_t* count, VkQueueFamilyProperties* families) {
  vkGetPhysicalDeviceQueueFamilyProperties(physical, count, families);
  if (families == nullptr) return;
  families->timestampValidBits = vulkan_fakes.valid_bits.value_or(families->timestampValidBits);
  families->queueFlags = vulkan_fakes.queue_flags.value_or(families->queueFlags);
}

VkResult refuse_memory(VkDevice /*device*/, const VkMemoryAllocateInfo* /*info*/,
                       const VkAllocationCallbacks* /*allocator*/, VkDeviceMemory* memory) {
  *memory = reinterpret_cast<VkDeviceMemory>(0xBAD);
  return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

PFN_vkVoidFunction device_loader(VkDevice device, const char* text) {
  const std::string_view name = text;
  if (vulkan_fakes.no_calibration && name.starts_with("vkGetCalibrated")) return nullptr;
  if (vulkan_fakes.no_memory && name == "vkAllocateMemory") {
    return reinterpret_cast<PFN_vkVoidFunction>(refuse_memory);
  }
  return vkGetDeviceProcAddr(device, text);
}

}  // namespace

PFN_vkVoidFunction faking_vulkan_loader(VkInstance instance, const char* name) {
  if (name == std::string_view("vkGetDeviceProcAddr")) {
    return reinterpret_cast<PFN_vkVoidFunction>(device_loader);
  }
  if (name == std::string_view("vkGetPhysicalDeviceQueueFamilyProperties")) {
    return reinterpret_cast<PFN_vkVoidFunction>(get_families);
  }
  return vkGetInstanceProcAddr(instance, name);
}
