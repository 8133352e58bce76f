#include "selftest/vulkan_device.h"

#include <dlfcn.h>

#include <vector>

#include "ingame/gpu/driver_key.h"
#include "selftest/report.h"

namespace framelens::selftest {
namespace {

VkInstance load(VulkanDevice& vk) {
  void* loader = dlopen("libvulkan.so.1", RTLD_NOW);
  if (loader == nullptr) give_up("there is no Vulkan loader: install libvulkan1");
  const auto lookup =
      reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader, "vkGetInstanceProcAddr"));
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "framelens-selftest",
                                      .apiVersion = VK_API_VERSION_1_0};
  const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &extension};
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(lookup(nullptr, "vkCreateInstance"));
  VkInstance instance = nullptr;
  check(create(&info, nullptr, &instance), "vkCreateInstance");
#define FRAMELENS_LOAD(function)                                               \
  vk.function = reinterpret_cast<PFN_##function>(lookup(instance, #function)); \
  if (vk.function == nullptr) give_up("the Vulkan loader lacks " #function ": update it");
  FRAMELENS_SELFTEST_VULKAN_FUNCTIONS(FRAMELENS_LOAD)
#undef FRAMELENS_LOAD
  return instance;
}

VkPhysicalDevice find_device(const VulkanDevice& vk, VkInstance instance, std::string_view key) {
  uint32_t count = 0;
  vk.vkEnumeratePhysicalDevices(instance, &count, nullptr);
  std::vector<VkPhysicalDevice> devices(count);
  vk.vkEnumeratePhysicalDevices(instance, &count, devices.data());
  devices.resize(count);
  for (VkPhysicalDevice device : devices) {
    VkPhysicalDeviceProperties properties{};
    vk.vkGetPhysicalDeviceProperties(device, &properties);
    const gpu::DriverKey found = gpu::vulkan_driver_key(properties);
    if (!key.empty() && found.view() != key) continue;
    report(line::kDriver, found.view(), properties.deviceName);
    return device;
  }
  give_up(
      "it is not among the drivers outside the game: run 'framelens doctor' in the game's "
      "environment or container");
}

uint32_t find_family(const VulkanDevice& vk) {
  uint32_t count = 0;
  vk.vkGetPhysicalDeviceQueueFamilyProperties(vk.physical, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vk.vkGetPhysicalDeviceQueueFamilyProperties(vk.physical, &count, families.data());
  constexpr VkQueueFlags kBoth = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  for (uint32_t i = 0; i < count; ++i) {
    if ((families[i].queueFlags & kBoth) == kBoth && families[i].timestampValidBits > 0) return i;
  }
  give_up("it has no graphics queue with timestamps: pass --no-self-test to skip the test");
}

}  // namespace

void check(VkResult result, const char* what) {
  if (result == VK_SUCCESS) return;
  give_up(std::string(what) + " failed with VkResult " + std::to_string(result) +
          ": see whether vkcube works");
}

VulkanDevice::VulkanDevice(std::string_view key) {
  VkInstance instance = load(*this);
  physical = find_device(*this, instance, key);
  family = find_family(*this);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queues{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                       .queueFamilyIndex = family,
                                       .queueCount = 1,
                                       .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queues};
  check(vkCreateDevice(physical, &info, nullptr, &device), "vkCreateDevice");
  vkGetDeviceQueue(device, family, 0, &queue);
}

// Vulkan lists the faster of two memory types first.
VkDeviceMemory VulkanDevice::allocate(const VkMemoryRequirements& needs) const {
  VkPhysicalDeviceMemoryProperties memory{};
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  for (const VkMemoryPropertyFlags wanted : {+VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0}) {
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((needs.memoryTypeBits >> type & 1) == 0 ||
          (memory.memoryTypes[type].propertyFlags & wanted) != wanted) {
        continue;
      }
      const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                      .allocationSize = needs.size,
                                      .memoryTypeIndex = type};
      VkDeviceMemory allocation = nullptr;
      if (vkAllocateMemory(device, &info, nullptr, &allocation) == VK_SUCCESS) return allocation;
    }
  }
  give_up("the GPU has no free memory: close other programs, and run 'framelens doctor'");
}

void VulkanDevice::name(VkObjectType type, void* object, const std::string& text) const {
  const VkDebugUtilsObjectNameInfoEXT info{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
      .objectType = type,
      .objectHandle = reinterpret_cast<uint64_t>(object),
      .pObjectName = text.c_str()};
  vkSetDebugUtilsObjectNameEXT(device, &info);
}

}  // namespace framelens::selftest
